// The editor's calls to the site. A failure is thrown with words for the entrant, and its `status`.
"use strict";

const editor = { root: document.getElementById("editor") };

{
  const [PATIENCE_MS, RETRY_MS] = [30000, 2000];
  const UNREACHABLE = "The site can't be reached just now.";
  const SIGNED_OUT = "You are signed out. Open your sign-in link in another tab, and then come back to this one.";
  const failure = (message, status) => Object.assign(new Error(message), { status });

  const send = async (path, options) => {
    const headers = { "X-Form-Token": editor.root.dataset.token, ...options.headers };
    try {
      const answer = await fetch(path, { ...options, headers, signal: AbortSignal.timeout(PATIENCE_MS) });
      return { status: answer.status, ok: answer.ok, text: await answer.text() };
    } catch {
      throw failure(UNREACHABLE, 0);
    }
  };

  const detailOf = ({ status, text }) => {
    if (status === 401) return SIGNED_OUT;
    try {
      return JSON.parse(text).detail;
    } catch {
      return status === 413 ? "It is too large for this site." : UNREACHABLE; // a proxy has answered
    }
  };

  const request = async (path, options = {}) => {
    let answer = await send(path, options);
    if (answer.status === 401 && options.method) {
      // They may have signed in again in another tab, which gives the forms a new token.
      editor.root.dataset.token = (await editor.page(location.pathname)).getElementById("editor").dataset.token;
      answer = await send(path, options);
    }
    // Only someone else, who has signed in at this browser since, is refused the editor's page.
    if (answer.status === 403 && !path.startsWith("/api/")) throw failure(SIGNED_OUT, 401);
    if (!answer.ok) throw failure(detailOf(answer), answer.status);
    return answer.text;
  };

  editor.page = async (path) => new DOMParser().parseFromString(await request(path), "text/html");
  editor.call = async (path, options) => JSON.parse(await request(path, options));
  editor.post = (path, fields) => editor.call(path,
    { method: "POST", body: JSON.stringify(fields), headers: { "Content-Type": "application/json" } });
  editor.pause = (ms) => new Promise((resolve) => { setTimeout(resolve, ms); });

  // Asks until the site says yes or no. `onCut` is told why it has not.
  editor.patiently = async (ask, onCut) => {
    for (;;) {
      try {
        return await ask();
      } catch (error) {
        if (!(error.status === 0 || error.status === 401 || error.status >= 500)) throw error;
        onCut(error.message);
        await editor.pause(RETRY_MS);
      }
    }
  };

  // Hands a revision in, and gives the upload's `id` and `version`. If no answer comes, the
  // revision's mark tells whether it arrived, even if entries have frozen since.
  editor.enter = ({ id, revision, upload: earlier }, onCut) => {
    let wasSent = false;
    return editor.patiently(async () => {
      if (wasSent) {
        const { upload, version } = await editor.call(`/api/drafts/${id}?revision=${revision}`);
        if (upload !== earlier) return { id: upload, version };
      }
      wasSent = true;
      return editor.post(`/api/drafts/${id}/uploads`, { revision });
    }, onCut);
  };
}
