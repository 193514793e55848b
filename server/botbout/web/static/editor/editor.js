// Puts the editor's page together: the text, its keeping and history, Try and Enter.
"use strict";

{
  const { html, button } = botbout;
  const CHECK_POLL_MS = 700;
  const byId = (id) => document.getElementById(id);
  const [form, panel, box] = [byId("try"), byId("result"), editor.root.querySelector(".code")];
  const opened = { ...JSON.parse(editor.root.dataset.opened), address: location.search };
  const code = editor.codeArea(box);

  // With no parts it takes that notice away.
  const warn = (id, ...parts) => {
    const [old, notice] = [byId(id), html("p", { class: "notice warn", id }, parts)];
    if (old?.textContent === notice.textContent) return; // or a screen reader would say it again
    old?.remove();
    if (parts.length) byId("warnings").append(notice);
  };
  const dismissal = (id) => button("Dismiss", {}, () => warn(id));
  const authorOf = ({ author }) => html("bdi", {}, author ?? "Someone else");

  let rival = null;
  const keeper = editor.keeper(opened, {
    prefix: leaving.prefix(opened.entrant),
    onStatus(status, cause) {
      const address = `?draft=${keeper.place().draft}`;
      if (keeper.place().draft && location.search !== address) history.replaceState(null, "", address);
      byId("saved").textContent = { saved: "Saved", saving: "Saving…", unchanged: "" }[status] ?? "Not saved yet";
      if (status === "only here") warn("unsaved", `${cause} Your draft is kept in this browser, and will be saved as soon as it can be.`);
      else if (status === "nowhere") warn("unsaved", `${cause} This browser can't keep your draft either, so leave this page open, or copy the code.`);
      else if (status === "deleted") warn("unsaved", "This draft was deleted somewhere else. To keep it, change it or press Try.");
      else if (status !== "saving") warn("unsaved");
    },
    onRival(revision) {
      rival = revision;
      const news = rival.own ? ["History has another text of yours, from another window or an earlier visit."]
        : [authorOf(rival), " also changed this draft."];
      warn("rival", ...news, " Both texts are kept. ",
        button("Compare", {}, () => showHistory(rival.revision)), " ", dismissal("rival"));
    },
  });
  const showHistory = editor.history(byId("history"), keeper, code, {
    language: box.dataset.language,
    onGoBack: () => ["rival", "author"].forEach((id) => warn(id)),
  });

  const offerDownload = ({ text, filename, problem, forget }, place) => {
    const download = html("a", { href: URL.createObjectURL(new Blob([text])), download: filename }, `Download ${filename}`);
    warn(`stuck-${place}`, `This browser has a text that could not be saved. ${problem} Reload to try again. `, download, " ",
      button("Discard it", {}, () => forget() && warn(`stuck-${place}`)));
  };

  keeper.open().then(({ text, isRecovered, leftovers }) => {
    code.open(text);
    for (const each of site.all("#try button, #show-history")) each.disabled = false;
    if (opened.draft && !opened.own && !isRecovered) {
      warn("author", authorOf(opened), " saved this text. All the earlier ones are in History. ", dismissal("author"));
    }
    leftovers.filter((each) => each.problem).forEach(offerDownload);
    const other = leftovers.find((each) => !each.problem && each.draft !== keeper.place().draft);
    if (other) {
      warn("recovered", "This browser had a text of another draft, which is saved now. ",
        html("a", { href: `?draft=${other.draft}` }, `Open ${other.filename}`), " ", dismissal("recovered"));
    }
    addEventListener("focus", keeper.lookForRivals);
    document.addEventListener("visibilitychange", () => (document.hidden ? keeper.saveNow() : keeper.lookForRivals()));
    keeper.lookForRivals();
  });
  code.area.addEventListener("input", () => {
    warn("author");
    keeper.change(code.area.value);
  });
  byId("show-history").addEventListener("click", () => showHistory());
  addEventListener("online", keeper.saveNow);
  addEventListener("beforeunload", (event) => {
    if (!keeper.isSafeToLeave()) event.preventDefault();
  });
  leaving.editor = {
    key: keeper.storageKey,
    isSaved: keeper.isSaved,
    close() {
      keeper.close();
      editor.root.hidden = true; // or what is typed now would be called saved
    },
  };

  const tabs = site.all("[aria-controls]", editor.root);
  const showTab = (id) => {
    for (const tab of tabs) {
      const isShown = tab.getAttribute("aria-controls") === id;
      byId(tab.getAttribute("aria-controls")).hidden = !isShown;
      if (isShown) tab.setAttribute("aria-current", "true");
      else tab.removeAttribute("aria-current");
    }
  };

  const showResult = (text, line, fill) => {
    showTab("result");
    byId("news").textContent = fill(panel);
    panel.scrollTop = 0;
    panel.classList.remove("stale");
    if (line && text === code.area.value) code.mark(line);
    // On a tablet the result is below the code. After a mistake, both should stay in view.
    const detail = panel.querySelector(line ? ".notice > :first-child" : ".board");
    const parts = [detail, panel.querySelector("h2, .notice")].filter(Boolean);
    // After CodeMirror has scrolled to the mark. If only one fits, it is the words.
    requestAnimationFrame(() => parts.forEach((each) => each.scrollIntoView({ block: "nearest" })));
  };

  // `work` is given the revision with the text on the screen, and a function that shows a result
  // unless a later press has come.
  let presses = 0;
  const press = async (waiting, work) => {
    const [own, text] = [++presses, code.area.value];
    const tell = (line, fill) => {
      if (own === presses) showResult(text, line, fill);
      return own === presses;
    };
    code.unmark();
    panel.classList.add("stale");
    byId("news").textContent = waiting;
    await work(keeper.save(), tell);
  };
  const tellFailure = (tell, title, error) => {
    if (error.status === undefined) throw error;
    return tell(null, () => panel.replaceChildren(html("h2", {}, title), html("p", { class: "notice bad" }, error.message)) ?? title);
  };

  const tryIt = async (saving, tell) => {
    const opponent = Number(form.elements.opponent.value) || null;
    try {
      const { id, revision } = await saving;
      let tried = await editor.post(`/api/drafts/${id}/tries`, { revision, opponent });
      while (tried.state === "queued") tried = await editor.call(`/api/tries/${tried.id}?wait=20`);
      const match = tried.match && await editor.call(`/tries/${tried.id}/viewer`);
      tell(tried.line, () => (match
        ? editor.showMatch(panel, tried, match, code.goTo) : editor.showRejection(panel, tried, code.goTo)));
    } catch (error) {
      tellFailure(tell, "That did not work", error);
    }
  };

  // A later Try takes the panel, so what becomes of an entry also has a notice of its own.
  let entries = 0;
  const enterIt = async (saving, tell) => {
    const own = ++entries;
    const note = (...parts) => own === entries && warn("entry", ...parts);
    let upload = null;
    note();
    byId("enter").ariaDisabled = true; // or an entry that is sent again could overtake a later one
    try {
      const saved = await saving;
      upload = await editor.enter(saved, (cause) => note(`${cause} Leave this page open: it keeps trying to enter your bot.`));
      byId("enter").ariaDisabled = null;
      for (;;) {
        const page = await editor.patiently(() => editor.page(`/uploads/${upload.id}`),
          (cause) => note(`Version ${upload.version} was entered. ${cause} Its check will be shown as soon as it can be.`));
        const check = page.getElementById("check");
        const [line, { state }] = [Number(check.dataset.line), check.dataset];
        const fill = (into) => editor.showCheck(into, upload.version, check.cloneNode(true), code.goTo);
        if (tell(line, fill) && state !== "failed") note();
        else if (state === "queued") note(fill(html("div")));
        else note(`${fill(html("div"))}. `, button("Show the check", {}, () => showResult(saved.text, line, fill)), " ", dismissal("entry"));
        if (state !== "queued" || own !== entries) return;
        await editor.pause(CHECK_POLL_MS);
      }
    } catch (error) {
      if (!upload) byId("enter").ariaDisabled = null;
      if (!upload && error.status === 0) error.message = "The site could not be reached. Once the draft is saved, press Enter the contest again.";
      const title = upload ? `Version ${upload.version} was entered` : "Nothing was entered";
      if (tellFailure(tell, title, error)) note();
      else note(`${title}. ${error.message} `, dismissal("entry"));
    }
  };

  // A second press with nothing changed would only queue the same work behind the first.
  let underWay = null;
  const once = async (waiting, work) => {
    const own = { key: `${waiting} ${form.elements.opponent.value} ${code.area.value}` };
    if (underWay?.key === own.key) return;
    underWay = own;
    await press(waiting, work).finally(() => {
      if (underWay === own) underWay = null;
    });
  };

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    once("Waiting for the match…", tryIt);
  });
  byId("enter")?.addEventListener("click", ({ target }) => target.ariaDisabled || once("Entering…", enterIt));
  for (const tab of tabs) tab.addEventListener("click", () => showTab(tab.getAttribute("aria-controls")));
  for (const each of site.all("[data-command]")) {
    each.addEventListener("mousedown", (event) => event.preventDefault()); // the text keeps the focus
    each.addEventListener("click", () => code.commands[each.dataset.command]());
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
    if (event.key === "s") keeper.saveNow();
    else if (!byId("history").open) form.querySelector(".primary").click();
  });
}
