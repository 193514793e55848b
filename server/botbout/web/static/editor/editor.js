// Puts the editor's page together: the text, its keeping, Try and Enter.
"use strict";

{
  const { html } = botbout;
  const CHECK_POLL_MS = 700;
  const byId = (id) => document.getElementById(id);
  const [form, panel] = [byId("try"), byId("result")];
  const opened = JSON.parse(editor.root.dataset.opened);
  const code = editor.codeArea(editor.root.querySelector(".code"));
  const draftLink = (draft, text) => html("a", { href: `?draft=${draft}` }, text);

  const warn = (id, ...parts) => {
    if (byId(id)?.textContent === parts.join("")) return; // or a screen reader would say it again
    byId(id)?.remove();
    if (parts.length) byId("warnings").append(html("p", { class: "notice warn", id }, parts));
  };

  const keeper = editor.keeper(opened, {
    onText: code.open,
    onStatus(status, cause) {
      byId("saved").textContent = { saved: "Saved", saving: "Saving…", unchanged: "" }[status] ?? "Not saved yet";
      if (status === "only here") warn("unsaved", `${cause} Your draft is kept in this browser, and will be saved as soon as it can be.`);
      else if (status === "nowhere") warn("unsaved", `${cause} This browser can't keep your draft either, so leave this page open, or copy the code.`);
      else if (status === "deleted") warn("unsaved", "This draft was deleted somewhere else. To keep it, change it or press Try.");
      else if (status !== "saving") warn("unsaved");
    },
    onSecondDraft: (other) => warn("second-draft",
      "This draft was also changed in another tab or on another computer. Both are kept. ", draftLink(other, "Open the other one")),
  });
  code.area.addEventListener("input", () => keeper.change(code.area.value));
  keeper.recover().then((records) => {
    const [newest, stuck] = [records.find((each) => !each.problem), records.find((each) => each.problem)];
    if (newest) warn("recovered", "This browser had a draft that was not saved. It is now. ", draftLink(newest.draft, `Open ${newest.filename}`));
    if (!stuck) return;
    const download = html("a", { href: URL.createObjectURL(new Blob([stuck.text])), download: stuck.filename }, `Download ${stuck.filename}`);
    const discard = html("button", { type: "button" }, "Discard it");
    discard.addEventListener("click", () => stuck.forget() && warn("stuck"));
    warn("stuck", `This browser has a draft that can't be saved. ${stuck.problem} `, download, " ", discard);
  });

  const tabs = site.all("[aria-controls]", editor.root);
  const showTab = (id) => {
    for (const tab of tabs) {
      const isShown = tab.getAttribute("aria-controls") === id;
      byId(tab.getAttribute("aria-controls")).hidden = !isShown;
      if (isShown) tab.setAttribute("aria-current", "true");
      else tab.removeAttribute("aria-current");
    }
  };

  // `work` is given the saved draft, and a function that shows news unless a later press has come.
  let presses = 0;
  const press = async (waiting, work) => {
    const own = ++presses;
    const tell = (text, line, fill) => {
      if (own !== presses) return false;
      showTab("result");
      byId("news").textContent = fill(panel);
      panel.scrollTop = 0;
      panel.classList.remove("stale");
      if (line && text === code.area.value) code.mark(line);
      // On a tablet the result is below the code. After a mistake, both should stay in view.
      const board = !line && panel.querySelector(".board");
      for (const each of [board, panel.querySelector("h2, .notice")]) if (each) each.scrollIntoView({ block: "nearest" });
      return true;
    };
    code.unmark();
    panel.classList.add("stale");
    byId("news").textContent = waiting;
    try {
      const draft = await keeper.save();
      await work(draft, (line, fill) => tell(draft.text, line, fill));
    } catch (error) {
      if (error.status === undefined) throw error;
      tell("", null, () => panel.replaceChildren(html("p", { class: "notice bad" }, error.message)) ?? "That did not work");
    }
  };

  const tryIt = async ({ draft, revision }, tell) => {
    const opponent = Number(form.elements.opponent.value) || null;
    let tried = await editor.post(`/api/drafts/${draft}/tries`, { revision, opponent });
    while (tried.state === "queued") tried = await editor.call(`/api/tries/${tried.id}?wait=20`);
    const match = tried.match && await editor.call(`/tries/${tried.id}/viewer`);
    tell(tried.line, () => (match
      ? editor.showMatch(panel, tried, match, code.goTo) : editor.showRejection(panel, tried, code.goTo)));
  };

  const enterIt = async ({ draft, revision }, tell) => {
    const upload = await editor.post(`/api/drafts/${draft}/uploads`, { revision });
    for (;;) {
      const check = (await editor.page(`/uploads/${upload.id}`)).getElementById("check");
      const isWanted = tell(Number(check.dataset.line), () => editor.showCheck(panel, upload.version, check, code.goTo));
      if (!isWanted || check.dataset.state !== "queued") return;
      await new Promise((resolve) => setTimeout(resolve, CHECK_POLL_MS));
    }
  };

  // A second press with nothing changed would only queue the same work behind the first.
  const underWay = new Set();
  const once = async (waiting, work) => {
    const key = `${waiting} ${form.elements.opponent.value} ${code.area.value}`;
    if (underWay.has(key)) return;
    underWay.add(key);
    await press(waiting, work).finally(() => underWay.delete(key));
  };

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    once("Playing…", tryIt);
  });
  byId("enter")?.addEventListener("click", () => once("Entering…", enterIt));
  for (const button of site.all("button", form)) button.disabled = false;
  for (const tab of tabs) tab.addEventListener("click", () => showTab(tab.getAttribute("aria-controls")));
  for (const button of site.all("[data-command]")) {
    button.addEventListener("mousedown", (event) => event.preventDefault()); // the text keeps the focus
    button.addEventListener("click", () => code.commands[button.dataset.command]());
  }

  const menus = site.all(".menu");
  const closeMenus = (within) => menus.filter((menu) => !menu.contains(within)).forEach((menu) => { menu.open = false; });
  addEventListener("pointerdown", ({ target }) => closeMenus(target));
  addEventListener("focusin", ({ target }) => closeMenus(target));
  const openable = byId("openable");
  openable.parentElement.addEventListener("toggle", async ({ target }) => {
    const fresh = target.open && await editor.page(location.href).catch(() => null);
    if (fresh) site.redraw(openable, fresh.getElementById("openable"));
  });

  addEventListener("keydown", (event) => {
    if (event.key === "Escape") closeMenus(null);
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") form.requestSubmit();
    else keeper.save().catch(() => {});
  });
}
