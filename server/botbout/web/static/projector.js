// The projector: it turns its pages, plays the match that is put on it, and takes a clicker's keys.
"use strict";

{
  const PAGE_MS = 10000;
  const RETRY_MS = 3000;
  const KEYS = { ArrowRight: ".next", PageDown: ".next", ArrowLeft: ".back", PageUp: ".back" };
  const main = document.querySelector("main");
  const refused = document.getElementById("refused");

  let [page, turner] = [0, null];
  const turnTo = (wanted) => {
    page = wanted < site.all(".page").length ? wanted : 0;
    document.body.style.setProperty("--page-shown", page);
    clearTimeout(turner);
    turner = setTimeout(() => turnTo(page + 1), PAGE_MS);
  };

  let [playing, show] = [undefined, null];
  const play = async (address) => {
    playing = address;
    show?.remove();
    if (!address) return;
    const match = await fetch(address).then((answer) => answer.ok && answer.json()).catch(() => null);
    if (playing !== address) return;
    if (match) document.body.append(show = botbout.present(match));
    else setTimeout(() => playing === address && play(address), RETRY_MS);
  };

  let state = null;
  const notice = () => {
    const now = main.querySelector("[data-state]").dataset.state;
    if (now !== state || page >= site.all(".page").length) turnTo(0);
    state = now;
    const address = main.querySelector("[data-match]")?.dataset.match;
    if (address !== playing) play(address);
  };
  new MutationObserver(notice).observe(main, { subtree: true, childList: true, attributes: true });
  notice();

  // Leaving the page would leave the full screen too.
  const sending = new Set();
  main.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new FormData(event.target);
    body.delete("once"); // this page lasts, and sends the same form again on purpose
    // Both steps have one path. After either, the other's button counts from the wrong place.
    const request = `${state} ${new URL(event.target.action).pathname} ${new URLSearchParams(body)}`;
    if (sending.has(request)) return;
    sending.add(request);
    const answer = await fetch(event.target.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
    const refusal = new DOMParser().parseFromString(await answer?.text().catch(() => "") ?? "", "text/html");
    refused.textContent = answer?.type === "opaqueredirect" ? ""
      : refusal.querySelector("main > [role=alert]")?.textContent ?? "That did not work. Try again, or use the Manage page.";
    while (!await site.refresh()) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    sending.delete(request);
  });

  // Also while the list of matches has the focus: ↑ and ↓ are enough to choose in it.
  addEventListener("keydown", (event) => {
    if (event.repeat || event.altKey || !KEYS[event.key]) return;
    event.preventDefault();
    main.querySelector(`.controls ${KEYS[event.key]}`)?.click();
  });

  main.addEventListener("click", ({ target }) => {
    if (target.id !== "full-screen") return;
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen();
  });
}
