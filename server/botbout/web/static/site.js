// What the site's pages do beyond their forms: links' tokens, local times, and staying up to date.
"use strict";

{
  const REFRESH_MS = 1000;
  const RECONNECT_MS = 5000;
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];

  const showLocalTimes = (root) => {
    for (const time of all("time", root)) {
      time.textContent = new Date(time.dateTime).toLocaleString([], {
        year: "numeric", month: "short", day: "numeric",
        hour: "numeric", minute: "2-digit", timeZoneName: "short",
      });
    }
  };

  // Keeps the keyboard's place when a region is drawn again.
  const redraw = (region, children) => {
    const focusable = "a, button, input, select, [tabindex]";
    const place = all(focusable, region).indexOf(document.activeElement);
    region.replaceChildren(...children);
    showLocalTimes(region);
    all(focusable, region)[place]?.focus({ preventScroll: true });
  };

  const parse = (text) => new DOMParser().parseFromString(text, "text/html");

  // A link's token is in its fragment, which no server or proxy is sent.
  const takeToken = () => {
    const field = document.querySelector("[data-link]");
    if (!field || !location.hash) return;
    field.querySelector("input").value = location.hash.slice(1);
    field.hidden = true;
    history.replaceState(null, "", location.pathname);
  };

  const offerCopying = (button) => {
    button.hidden = false;
    button.addEventListener("click", async () => {
      const input = button.previousElementSibling;
      input.select();
      if (navigator.clipboard) await navigator.clipboard.writeText(input.value);
      else document.execCommand("copy"); // there is no clipboard API without TLS
      button.textContent = "Copied";
    });
  };

  const useLocalDeadline = (input) => {
    const behind = input.form.elements.minutes_behind_utc;
    if (input.value && behind.value === "") {
      const moment = new Date(`${input.value}Z`);
      input.value = new Date(moment - moment.getTimezoneOffset() * 60000).toISOString().slice(0, 16);
    }
    const note = () => { behind.value = input.value ? new Date(input.value).getTimezoneOffset() : 0; };
    note();
    input.form.addEventListener("submit", note);
    input.form.querySelector("[data-zone]").textContent =
      `(${Intl.DateTimeFormat().resolvedOptions().timeZone})`;
  };

  const followTable = (region) => {
    const offline = document.querySelector("[data-offline]");
    const state = () => region.querySelector("[data-state]").dataset.state;
    let source = null;
    const show = (children) => {
      const before = state();
      offline.hidden = true;
      redraw(region, children);
      if ("reload" in region.dataset && state() !== before) location.reload();
    };
    // Strangers share their streams, and may have taken them all. The page has the table too.
    const poll = async () => {
      const asked = fetch(location.href, { signal: AbortSignal.timeout(RECONNECT_MS) });
      const text = await asked.then((response) => response.text()).catch(() => "");
      if (source.readyState === EventSource.OPEN) return;
      const copy = parse(text).querySelector("[data-live]");
      if (copy) show(copy.childNodes);
      else offline.hidden = false;
    };
    const connect = () => {
      source?.close();
      // A browser has only six connections to a site, so a hidden tab gives its own back.
      if (document.hidden) return;
      source = new EventSource(region.dataset.live);
      source.addEventListener("standings", (event) => show(parse(event.data).body.childNodes));
      source.addEventListener("error", () => {
        source.close();
        setTimeout(connect, RECONNECT_MS);
        poll();
      });
    };
    document.addEventListener("visibilitychange", connect);
    connect();
  };

  // While the page waits for something, its marked regions follow the server's copy of it.
  const refreshWhileWaiting = async () => {
    const drawn = new Map(all("[data-refresh]").map((region) => [region, region.innerHTML]));
    let waiting;
    while ((waiting = document.querySelector("[data-waiting]"))) {
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
      const response = await fetch(waiting.dataset.refresh).catch(() => null);
      if (!response || response.status >= 500) continue;
      const fresh = parse(await response.text().catch(() => ""));
      for (const [region, html] of drawn) {
        const copy = fresh.getElementById(region.id);
        region.toggleAttribute("data-waiting", Boolean(copy?.hasAttribute("data-waiting")));
        if (copy && copy.innerHTML !== html) {
          drawn.set(region, copy.innerHTML);
          redraw(region, copy.childNodes);
        }
      }
    }
  };

  refreshWhileWaiting();
  showLocalTimes(document);
  takeToken();
  addEventListener("hashchange", takeToken);
  all("[data-copy]").forEach(offerCopying);
  all("input[name=deadline]").forEach(useLocalDeadline);
  all("[data-live]").forEach(followTable);
}
