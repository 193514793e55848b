// Makes a text area fit for code: line numbers, indenting, and a mark on a faulty line.
"use strict";

editor.codeArea = (box, filename) => {
  const [area, numbers, faulty] = ["textarea", ".numbers", ".faulty"].map((each) => box.querySelector(each));
  const OPENS_A_BLOCK = filename.endsWith(".py") ? /:\s*(#.*)?$|[([{]\s*$/ : /[([{]\s*$|\b(then|do|else)\s*$/;
  const unit = () => (/^\t/m.test(area.value) ? "\t" : /^ {2}\S/m.test(area.value) && !filename.endsWith(".py") ? "  " : "    ");
  const lineStart = (at) => (at ? area.value.lastIndexOf("\n", at - 1) + 1 : 0);
  const lineEnd = (at) => `${area.value}\n`.indexOf("\n", at);
  const beforeTheCaret = () => area.value.slice(lineStart(area.selectionStart), area.selectionStart);

  // The only way to change the text that the browser's own undo knows of.
  const replace = (start, end, text) => {
    area.focus();
    area.setSelectionRange(start, end);
    if (text || start < end) document.execCommand(text ? "insertText" : "delete", false, text);
  };

  const shiftLines = (shift) => {
    const { selectionStart: from, selectionEnd: to } = area;
    const [start, end] = [lineStart(from), lineEnd(to > from && area.value[to - 1] === "\n" ? to - 1 : to)];
    const old = area.value.slice(start, end);
    const shifted = old.split("\n").map(shift).join("\n");
    if (shifted === old) return area.focus();
    replace(start, end, shifted);
    const caret = Math.max(start, from + shifted.length - old.length);
    area.setSelectionRange(from === to ? caret : start, from === to ? caret : start + shifted.length);
  };
  const commands = {
    indent: (step = unit()) => shiftLines((line) => step + line),
    outdent: (step = new RegExp(`^(\\t| {1,${unit().replace("\t", "    ").length}})`)) => shiftLines((line) => line.replace(step, "")),
    undo: () => area.focus() ?? document.execCommand("undo"),
    redo: () => area.focus() ?? document.execCommand("redo"),
  };

  // Tab passes through until the text is typed or clicked in, and again after Escape.
  let tabIndents = false;
  area.addEventListener("blur", () => { tabIndents = false; });
  area.addEventListener("pointerup", () => { tabIndents = true; });
  area.addEventListener("keydown", (event) => {
    if (["Shift", "Control", "Alt", "Meta"].includes(event.key)) return;
    if (event.key !== "Tab") tabIndents = event.key !== "Escape";
    else if (tabIndents && !event.ctrlKey && !event.altKey && !event.metaKey) {
      event.preventDefault();
      commands[event.shiftKey ? "outdent" : "indent"]();
    }
  });

  // Not on keydown, which a tablet's keyboard does not always send.
  area.addEventListener("beforeinput", (event) => {
    const { selectionStart: from, selectionEnd: to } = area;
    const before = beforeTheCaret();
    const isInTheMargin = from === to && /^[ \t]+$/.test(before);
    if (event.inputType === "insertLineBreak") {
      event.preventDefault();
      replace(from, to, `\n${before.match(/^[ \t]*/)[0]}${OPENS_A_BLOCK.test(before) ? unit() : ""}`);
    } else if (isInTheMargin && (event.inputType === "deleteContentBackward" || event.data === "}")) {
      event.preventDefault();
      replace(from - (before.endsWith("\t") ? 1 : ((before.length - 1) % unit().length) + 1), to, event.data ?? "");
    }
  });

  let lines = 0;
  const follow = () => box.style.setProperty("--scrolled", `${area.scrollTop}px`);
  const renumber = () => {
    faulty.hidden = true;
    if (lines === (lines = area.value.split("\n").length)) return;
    numbers.textContent = Array.from({ length: lines }, (_, line) => line + 1).join("\n");
  };
  area.addEventListener("scroll", follow);
  area.addEventListener("input", renumber);

  const mark = (wanted) => {
    const line = Math.min(wanted, area.value.trimEnd().split("\n").length);
    box.style.setProperty("--faulty", line - 1);
    faulty.hidden = false;
    faulty.dataset.line = line;
    const top = faulty.offsetTop - area.scrollTop;
    if (top < 0 || top + faulty.offsetHeight > area.clientHeight) area.scrollTop = faulty.offsetTop - area.clientHeight / 2;
    return line;
  };

  return {
    area,
    commands,
    mark,
    unmark: () => { faulty.hidden = true; },
    goTo(wanted) {
      const caret = area.value.split("\n").slice(0, mark(wanted)).join("\n").length;
      area.setSelectionRange(caret, caret);
      area.focus();
    },
    open(text) {
      area.value = text;
      area.readOnly = false;
      area.setSelectionRange(0, 0);
      renumber();
    },
  };
};
