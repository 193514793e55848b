// The dialog with a draft's revisions: what each changed, and the way back to it.
"use strict";

editor.history = (dialog, keeper, code, { language, onGoBack }) => {
  const { html } = botbout;
  const part = (name) => dialog.querySelector(`.${name}`);
  const [list, changes, about, use] = ["revisions", "changes", "about", "use"].map(part);
  const { against, onlyMarked } = dialog.querySelector("form").elements;
  const TRIES = {
    queued: ["", "Being tried"], rejected: ["bad", "Did not start"], forfeited: ["bad", "Forfeited"],
    won: ["good", "Won"], drawn: ["", "Drew"], lost: ["warn", "Lost"], played: ["", "Played"],
  };
  const CHECKS = { queued: ["", "being checked"], passed: ["good", "passed"], failed: ["bad", "failed"] };
  let [revisions, chosenText, requests] = [[], null, 0];

  const tag = (tone, ...words) => html("span", { class: `tag ${tone}` }, words);
  const marksOf = ({ tried, opponent, version, check, conflict }) => [
    tried && tag(...TRIES[tried], ...tried === "rejected" ? [] : [" against ", html("bdi", {}, opponent ?? "itself")]),
    version && tag(CHECKS[check][0], `Version ${version}: ${CHECKS[check][1]}`),
    conflict && tag("warn", "In conflict"),
  ].filter(Boolean);

  const rowOf = (each) => html("label", marksOf(each).length ? { class: "marked" } : {},
    html("input", { type: "radio", name: "revision", value: each.revision }),
    html("span", {}, editor.when(each), " ", html("bdi", { class: "muted" }, each.author), " ",
      each.revision === keeper.place().revision && keeper.isSaved() && tag("", "On your screen"), marksOf(each)));

  const textOf = async (revision) => (await editor.call(`/api/drafts/${keeper.place().draft}?revision=${revision}`))
    .text.replace(/\r\n?/g, "\n"); // as CodeMirror has it
  const say = (words) => {
    [about.textContent, changes.hidden, use.disabled] = [words, true, true];
  };

  const showChosen = async () => {
    const [own, chosen] = [++requests, revisions.find((each) => each.revision === Number(list.querySelector(":checked")?.value))];
    if (!chosen) return;
    use.disabled = true;
    const parent = revisions.find((each) => each.revision === chosen.parent);
    try {
      const [text, before] = await Promise.all([
        textOf(chosen.revision), against.value === "screen" ? code.area.value : parent && textOf(parent.revision)]);
      if (own !== requests) return;
      const isShown = text === code.area.value;
      [chosenText, changes.hidden, use.disabled] = [text, false, isShown || !keeper.isSaved()];
      editor.showChanges(changes, before ?? text, text, language);
      if (!keeper.isSaved()) about.textContent = "You can go back once the text on your screen is saved.";
      else if (isShown) about.textContent = "This is the text on your screen.";
      else about.textContent = "If you use this text, the one on your screen stays in the history.";
    } catch (error) {
      if (error.status === undefined) throw error;
      if (own === requests) say(error.message);
    }
  };

  dialog.addEventListener("change", ({ target }) => (
    target === onlyMarked ? list.classList.toggle("only-marked", target.checked) : showChosen()));
  dialog.addEventListener("submit", (event) => event.preventDefault());
  part("close").addEventListener("click", () => dialog.close());
  use.addEventListener("click", () => {
    dialog.close();
    code.open(chosenText);
    keeper.goBack(chosenText, revisions[0].revision).catch(() => {});
    onGoBack();
  });

  // With a revision, it opens on how that differs from the text on the screen.
  return async (revision) => {
    requests += 1;
    list.replaceChildren();
    say("Loading…");
    against.value = revision ? "screen" : "parent";
    if (revision) list.classList.toggle("only-marked", onlyMarked.checked = false);
    dialog.showModal();
    await keeper.saveNow();
    const { draft, revision: shown } = keeper.place();
    if (!draft) return say("This draft has not been saved yet. Each save will be listed here.");
    try {
      revisions = await editor.call(`/api/drafts/${draft}/revisions`);
    } catch (error) {
      return say(error.message);
    }
    list.replaceChildren(...revisions.map(rowOf));
    const first = list.querySelector(`[value="${revision ?? shown}"]`) ?? list.querySelector("input");
    first.checked = true;
    first.focus();
    return showChosen();
  };
};

editor.when = ({ saved_at: savedAt }) => botbout.html("time", { datetime: savedAt }, new Date(savedAt).toLocaleString([], {
  month: "short", day: "numeric", hour: "numeric", minute: "2-digit", second: "2-digit",
}));
