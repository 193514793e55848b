// Keeps the draft. Each change goes at once into this browser's storage, and soon after to the site,
// as a revision whose parent is the one that it was written from. It knows nothing of the page.
//
// A record has that `draft` and `revision`, and the changes that are `unsent`, oldest first. One that
// may have reached the site `isFixed`: it is sent again as it is, and the site knows it by its `key`.
"use strict";

editor.keeper = (opened, { prefix, onStatus, onRival }) => {
  const [PAUSE_MS, LONGEST_PAUSE_MS, RETRY_MS] = [700, 5000, 3000];
  const MOST_BYTES_AFTER_CLOSING = 60000;
  const REFUSALS_OF_A_TEXT = [413, 422];
  const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

  const storageKey = prefix + newKey();
  const { draft, revision, filename, address } = opened;
  const own = { draft, revision, filename, address, unsent: [] };
  const openedAt = Date.parse(opened.savedAt) || 0;
  let { text } = opened;
  let [timer, dueAt, turns, lastTurn, isClosed] = [null, Infinity, 0, Promise.resolve(), false];
  // The person knows of the revisions up to `known`, and of those that were saved here.
  let [known, savedHere] = [revision ?? 0, new Set()];

  const isSaved = () => isClosed || !own.unsent.length;
  const withStorage = (work) => {
    try {
      return work(localStorage) ?? true;
    } catch {
      return false; // it is full, or turned off
    }
  };
  const store = () => withStorage((storage) => (
    isSaved() ? storage.removeItem(storageKey) : storage.setItem(storageKey, JSON.stringify(own))));

  const send = (record, change) => {
    const [file, body] = [new Blob([change.text]), new FormData()];
    body.append("file", file, record.filename);
    const query = new URLSearchParams({
      key: change.key,
      age: Math.max(0, Date.now() - change.typedAt) / 1000,
      ...record.draft && { draft: record.draft, revision: record.revision },
    });
    return editor.call(`/api/entrants/${opened.entrant}/drafts?${query}`,
      { method: "POST", body, keepalive: file.size < MOST_BYTES_AFTER_CLOSING });
  };

  const sendUpTo = async (record, wanted, onSaved) => {
    while (!wanted.saved) {
      const [first] = record.unsent;
      first.isFixed = true;
      try {
        first.saved = { ...await send(record, first), text: first.text };
      } catch (error) {
        first.wasRefused = REFUSALS_OF_A_TEXT.includes(error.status); // so a later text takes its place
        if (first === wanted || !first.wasRefused) throw error;
      }
      record.unsent.shift();
      if (!first.saved) continue;
      onSaved?.(first.saved);
      Object.assign(record, { draft: first.saved.id, revision: first.saved.revision });
    }
    return wanted.saved;
  };

  // Tells of what was saved elsewhere. It never takes that text in.
  const lookForRivals = async () => {
    const asked = own.draft;
    const revisions = asked && await editor.call(`/api/drafts/${asked}/revisions`).catch((error) => error);
    // A save that has had no answer would pass for a rival's.
    if (!revisions || asked !== own.draft || own.unsent[0]?.isFixed) return;
    if (revisions.status === 404 && isSaved()) onStatus("deleted");
    if (!Array.isArray(revisions)) return;
    const rival = revisions.find((each) => each.revision > known && !savedHere.has(each.revision));
    known = Math.max(known, ...revisions.map((each) => each.revision));
    if (rival) onRival(rival);
  };

  const noteSaved = (saved) => {
    if (saved.id !== own.draft) [known, savedHere] = [0, new Set()];
    savedHere.add(saved.revision);
    if (saved.revision === known + 1) known += 1;
  };

  const saveLater = (pause) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // Only the next change is fixed, or they would pile up while the site is away.
      if (!turns && !isSaved()) saveUpTo(own.unsent.find((each) => !each.wasRefused) ?? own.unsent.at(-1)).catch(() => {});
    }, pause);
  };

  // Says whether the browser has the text.
  const failed = (cause) => {
    const isStored = store();
    onStatus(isStored ? "only here" : "nowhere", cause);
    saveLater(RETRY_MS);
    return isStored;
  };

  // Saves take turns, since each is the parent of the next.
  const saveUpTo = (wanted) => {
    wanted.isFixed = true;
    [turns, dueAt] = [turns + 1, Infinity];
    const turn = lastTurn.then(() => sendUpTo(own, wanted, noteSaved)).then((saved) => {
      store();
      onStatus(isSaved() ? "saved" : "saving");
      if (!isSaved()) saveLater(PAUSE_MS);
      if (saved.revision > known) lookForRivals();
      return saved;
    }, (error) => {
      failed(error.message);
      throw error;
    }).finally(() => { turns -= 1; });
    lastTurn = turn.catch(() => {});
    return turn;
  };

  const change = (typed) => {
    text = typed;
    own.unsent = [...own.unsent.filter((each) => each.isFixed), { key: newKey(), text, typedAt: Date.now() }];
    store();
    onStatus("saving");
    dueAt = Math.min(dueAt, Date.now() + LONGEST_PAUSE_MS);
    saveLater(Math.min(PAUSE_MS, dueAt - Date.now()));
  };

  // Gives the revision that has the text as it is now, whatever is typed or saved meanwhile.
  // It always asks the site, where the draft may have been deleted.
  const save = () => {
    if (!own.unsent.length) change(text);
    return saveUpTo(own.unsent.at(-1));
  };

  const saveLeftover = async ([key, stored]) => {
    const record = JSON.parse(stored);
    record.unsent ??= [{ key: newKey(), text: record.text, typedAt: record.time }]; // from before revisions
    const last = record.unsent.at(-1);
    const beganHere = !record.draft && record.address === address && record.filename === filename;
    // Its tab may still be open, and have typed on.
    const forget = () => withStorage((storage) => storage.getItem(key) === stored && storage.removeItem(key));
    const problem = await sendUpTo(record, last).then(() => null, (error) => error.message);
    if (!problem) forget();
    // The site's clock is the judge where it can be, and no text is older than its parent.
    const time = problem ? Math.max(last.typedAt, record.revision === revision ? openedAt : 0) : Date.parse(last.saved.saved_at);
    return { ...record, text: last.text, saved: last.saved, problem, forget, time, belongsHere: beganHere || (draft && record.draft === draft) };
  };

  // Saves what earlier pages could not. Gives the `text` that was typed last, and the other `leftovers`.
  const open = async () => {
    const entries = withStorage((storage) => Object.keys(storage).filter((key) => key.startsWith(prefix))
      .map((key) => [key, storage.getItem(key)]));
    const leftovers = [];
    for (const entry of entries || []) leftovers.push(await saveLeftover(entry));
    const [latest] = leftovers.filter((each) => each.belongsHere && each.time >= openedAt).sort((a, b) => b.time - a.time);
    if (latest) {
      if (latest.saved) noteSaved(latest.saved);
      ({ text, draft: own.draft, revision: own.revision, unsent: own.unsent } = latest);
    }
    if (isSaved()) onStatus(own.draft ? "saved" : "unchanged");
    else if (failed(latest.problem)) latest.forget();
    return { text, isRecovered: Boolean(latest), leftovers: leftovers.filter((each) => each !== latest) };
  };

  return {
    storageKey,
    place: () => ({ draft: own.draft, revision: own.revision }),
    open,
    change,
    save,
    saveNow: () => (isSaved() ? Promise.resolve() : save().catch(() => {})),
    // Going back is one more revision, on top of the `newest`. The present text must be saved.
    goBack(earlier, newest) {
      own.revision = newest;
      change(earlier);
      return save();
    },
    lookForRivals,
    isSaved,
    isSafeToLeave: () => isSaved() || store(),
    close() { isClosed = true; },
  };
};
