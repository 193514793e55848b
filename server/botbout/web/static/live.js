// Keeps a page up to date, and says so when it can't.
"use strict";

{
  const RECONNECT_MS = 5000;
  const SILENCE_MS = 12000; // the site speaks every 5 s
  const offline = document.querySelector("[data-offline]");
  const parse = (text) => new DOMParser().parseFromString(text, "text/html");

  const fetchPage = async (address) => {
    try {
      const response = await fetch(address, { signal: AbortSignal.timeout(SILENCE_MS) });
      // If this browser was signed out, or the contest is hidden or deleted, the answer says so.
      const page = parse(await response.text());
      return [200, 401, 403, 404].includes(response.status) && page.querySelector("main") ? page : null;
    } catch {
      return null;
    }
  };

  const followTable = (region) => {
    const state = () => region.querySelector("[data-state]").dataset.state;
    const markOwnRow = (root) => root.querySelector(`#${region.dataset.own}`)?.classList.add("own");
    let source = null;
    let timer = null;
    let heard = 0;

    const show = async (fresh) => {
      const before = state();
      offline.hidden = true;
      markOwnRow(fresh);
      await site.redraw(region, fresh);
      document.title = `${document.title.split(" · ")[0]} · ${region.querySelector("h1").textContent}`;
      if ("reload" in region.dataset && state() !== before) location.reload();
    };
    const after = (ms, action) => {
      clearTimeout(timer);
      timer = setTimeout(action, ms);
    };
    const hear = () => {
      heard += 1;
      offline.hidden = true;
      after(SILENCE_MS, giveUp);
    };
    // Strangers share their streams, and may have taken them all. The page has the table too.
    const giveUp = async () => {
      const before = heard;
      source.close();
      after(RECONNECT_MS, connect);
      const page = await fetchPage(location.href);
      const copy = page?.querySelector("[data-live]");
      if (heard !== before) return;
      if (copy) show(copy);
      else if (page) location.reload();
      else offline.hidden = false;
    };
    const connect = () => {
      source?.close();
      clearTimeout(timer);
      // A browser has only six connections to a site, so a hidden tab gives its own back.
      if (document.hidden) return;
      after(SILENCE_MS, giveUp);
      source = new EventSource(region.dataset.live);
      source.addEventListener("alive", hear);
      source.addEventListener("error", giveUp);
      source.addEventListener("standings", (event) => {
        hear();
        show(parse(event.data).body);
      });
    };
    document.addEventListener("visibilitychange", connect);
    markOwnRow(region);
    connect();
  };

  // Each copy of the page says whether there is more to come, and when to ask.
  const followPage = async () => {
    let follow = document.querySelector("meta[name=follow]");
    while (follow) {
      await new Promise((resolve) => setTimeout(resolve, follow.dataset.seconds * 1000));
      if (document.hidden) {
        await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
      }
      const fresh = await site.refresh();
      if (fresh) follow = fresh.querySelector("meta[name=follow]");
    }
  };

  let [refreshes, latest] = [0, null];
  site.refresh = () => (latest = refresh());
  const refresh = async () => {
    const own = ++refreshes;
    const fresh = await fetchPage(document.querySelector("meta[name=follow]").content);
    if (own !== refreshes) return latest; // a later copy is on its way
    offline.hidden = Boolean(fresh);
    if (!fresh) return null;
    // An organiser's projector that was signed out goes on as anyone's, which has a stream.
    if (fresh.querySelector("[data-live]") && !document.querySelector("[data-live]")) location.reload();
    document.title = fresh.title;
    for (const part of ["header nav", "main"]) await site.redraw(document.querySelector(part), fresh.querySelector(part));
    return fresh;
  };

  site.all("[data-live]").forEach(followTable);
  followPage();
}
