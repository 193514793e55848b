// The code that is typed, and the changes between two texts. Both are CodeMirror, from codemirror.js.
"use strict";

{
  if (!window.codemirror) {
    const advice = "This site was installed without its editor, which the organiser can add with make install. Until then, upload a file.";
    editor.root.replaceChildren(botbout.html("p", { class: "notice bad" }, advice));
  }
  const cm = codemirror;
  const { EditorState, EditorView, tags } = cm;

  // Every colour is one of the page's, so they follow it from light to dark.
  const highlighting = cm.HighlightStyle.define([
    { tag: tags.keyword, color: "var(--seat3)" },
    { tag: [tags.string, tags.regexp], color: "var(--good)" },
    { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], color: "var(--seat1)" },
    { tag: [tags.comment, tags.meta], color: "var(--muted)", fontStyle: "italic" },
    { tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.standard(tags.variableName)], color: "var(--accent)" },
    { tag: [tags.typeName, tags.className], color: "var(--seat6)" },
  ]);
  const wash = (colour, share) => `color-mix(in srgb, var(--${colour}) ${share}%, transparent)`;
  const theme = EditorView.theme({
    // At 16px or more, or a phone zooms in when it is touched.
    "&": { height: "100%", fontSize: "max(16px, .9rem)" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { overflow: "auto", fontFamily: "var(--mono)" },
    ".cm-content": { padding: ".5rem 0", caretColor: "var(--ink)" },
    ".cm-gutters": { borderColor: "var(--line)", background: "var(--card)", color: "var(--muted)" },
    ".cm-specialChar": { color: "var(--bad)" },
    "&.cm-focused .cm-matchingBracket": { background: wash("accent", 25) },

    ".faulty": { background: "var(--bad-tint)", boxShadow: "0 0 0 1px var(--bad)" },
    ".faults": { width: "1em", color: "var(--bad)", textAlign: "right" },

    ".cm-panels": { zIndex: 1, borderColor: "var(--line)", background: "var(--sunk)", color: "inherit" },
    ".cm-panel.cm-search": { paddingRight: "2.2rem" },
    ".cm-panel.cm-search [name=close]": { padding: ".3rem .5rem", color: "inherit" },
    ".cm-panel.cm-search [name=select]": { display: "none" }, // it needs several carets
    ".cm-textfield, .cm-button": { border: "1px solid var(--edge)", borderRadius: ".3rem", background: "var(--card)", color: "inherit", font: "inherit" },
    ".cm-textfield": { width: "9em" },
    ".cm-button": { padding: ".25em .6em", fontSize: "85%" },
    ".cm-searchMatch": { background: wash("gold", 35) },
    ".cm-searchMatch-selected": { outline: "2px solid var(--warn)" },

    ".cm-deletedChunk": { background: "var(--bad-tint)" },
    "&.cm-merge-b .cm-changedLine": { background: "var(--good-tint)" },
    "&.cm-merge-b .cm-deletedChunk .cm-deletedText": { background: wash("bad", 22) },
    "&.cm-merge-b .cm-changedText": { background: wash("good", 22) },
    ".cm-changeGutter": { width: "1em", textAlign: "center" },
    "&.cm-merge-b .cm-gutterElement.cm-deletedLineGutter": { background: "var(--bad-tint)", "&::before": { content: '"−"' } },
    "&.cm-merge-b .cm-gutterElement.cm-changedLineGutter": { background: "var(--good-tint)", "&::before": { content: '"+"' } },
    ".cm-collapsedLines": { background: "var(--sunk)", color: "var(--muted)", "&:before, &:after": { content: "none" } },
  });

  const display = (language) => [
    theme, cm.lineNumbers(), cm.highlightSpecialChars(), cm.syntaxHighlighting(highlighting), cm.languages[language]?.() ?? [],
  ];

  // In a shadow root CodeMirror constructs its style sheets. Elsewhere it would write a <style>,
  // which the content security policy forbids.
  const views = new WeakMap();
  const viewIn = (element, state) => {
    if (views.has(element)) views.get(element).setState(state);
    else {
      const root = element.attachShadow({ mode: "open" });
      views.set(element, new EditorView({ state, root, parent: root }));
    }
    return views.get(element);
  };

  const indentUnitOf = (text, language) => {
    if (/^\t/m.test(text)) return "\t";
    return language !== "python" && /^ {2}[^\s*]/m.test(text) ? "  " : "    ";
  };
  // CodeMirror's mode for the shell only highlights.
  const shellIndentation = cm.indentService.of((context, at) => {
    const opensABlock = /(\b(then|do|else)|[({])\s*$/.test(context.lineAt(at, -1).text);
    return opensABlock && context.simulatedBreak === at ? context.lineIndent(at, -1) + context.unit : null;
  });

  // The number of the line with a fault, until the text changes.
  const setFault = cm.StateEffect.define();
  const dot = Object.assign(new cm.GutterMarker(), { toDOM: () => botbout.html("span", { class: "fault" }, "●") });
  const onTheFault = (state, mark) => {
    const line = state.field(fault);
    return line ? cm.RangeSet.of(mark(line).range(state.doc.line(line).from)) : cm.RangeSet.empty;
  };
  const fault = cm.StateField.define({
    create: () => null,
    update: (line, { effects, docChanged }) => effects.find((each) => each.is(setFault))?.value ?? (docChanged ? 0 : line),
  });
  const faultMarks = [
    fault,
    cm.gutter({ class: "faults", markers: ({ state }) => onTheFault(state, () => dot) }),
    EditorView.decorations.compute([fault], (state) => onTheFault(state,
      (line) => cm.Decoration.line({ class: "faulty", attributes: { "data-line": line } }))),
  ];

  // Tab passes through until the text is typed or clicked in, and again after Escape.
  const tabKey = () => {
    let indents = false;
    return [
      EditorView.domEventObservers({
        blur() { indents = false; },
        pointerup() { indents = true; },
        keydown({ key }) {
          if (!["Tab", "Shift", "Control", "Alt", "Meta"].includes(key)) indents = key !== "Escape";
        },
      }),
      cm.keymap.of([{ key: "Tab", run: (view) => indents && cm.indentMore(view), shift: (view) => indents && cm.indentLess(view) }]),
    ];
  };

  // Left to itself, Chromium gives what is typed over a selection its colour, in a style attribute
  // that the policy refuses. The input handlers put brackets around the selection.
  const typingOverASelection = EditorView.domEventHandlers({
    beforeinput({ inputType, data, cancelable }, view) {
      document.dispatchEvent(new Event("selectionchange")); // the browser's own may come after this
      const { from, to } = view.state.selection.main;
      if (inputType !== "insertText" || !data || !cancelable || from === to || view.composing) return false;
      const insert = () => view.state.update(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
      if (!view.state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, insert))) view.dispatch(insert());
      return true;
    },
  });

  // The box names its language in `data-language`. It is read-only until a text is opened.
  // `area` has the text as its `value`, and fires "input" when the person changes it.
  editor.codeArea = (box) => {
    const { language } = box.dataset;
    const area = Object.defineProperty(new EventTarget(), "value", { get: () => view.state.doc.toString() });
    const labelled = EditorView.contentAttributes.of({
      "aria-label": "Your bot's code", "aria-description": "Once you type, Tab indents. Press Escape and then Tab to move on.",
    });
    const extensions = [
      faultMarks, display(language), labelled, tabKey(), typingOverASelection,
      cm.history(), cm.search({ top: true }), cm.bracketMatching(), cm.closeBrackets(), cm.indentOnInput(),
      cm.indentUnit.compute(["doc"], ({ doc }) => indentUnitOf(doc.toString(), language)),
      language === "sh" ? shellIndentation : [],
      // The page has Ctrl+Enter, for Try.
      cm.keymap.of([...cm.closeBracketsKeymap, ...cm.defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...cm.searchKeymap, ...cm.historyKeymap]),
      EditorView.updateListener.of(({ docChanged }) => docChanged && area.dispatchEvent(new Event("input"))),
    ];
    const view = viewIn(box, EditorState.create({ extensions: [theme, labelled, EditorView.editable.of(false), EditorState.readOnly.of(true)] }));
    const inTheText = (command) => () => {
      view.focus();
      command(view);
    };

    const mark = (wanted) => {
      const line = view.state.doc.line(Math.max(1, Math.min(wanted, area.value.trimEnd().split("\n").length)));
      view.dispatch({ effects: [setFault.of(line.number), EditorView.scrollIntoView(line.from, { yMargin: 40 })] });
      return line.number;
    };

    return {
      area,
      commands: {
        indent: inTheText(cm.indentMore),
        outdent: inTheText(cm.indentLess),
        undo: inTheText(cm.undo),
        redo: inTheText(cm.redo),
        find: () => cm.openSearchPanel(view),
      },
      mark,
      unmark: () => view.dispatch({ effects: setFault.of(0) }),
      goTo(wanted) {
        view.dispatch({ selection: { anchor: view.state.doc.line(mark(wanted)).to } });
        view.focus();
      },
      open: (doc) => view.setState(EditorState.create({ doc, extensions })),
    };
  };

  // Shows `after` in a <div>, with what it took out of `before` and what it added. A later call replaces it.
  editor.showChanges = (element, before, after, language) => {
    viewIn(element, EditorState.create({
      doc: after,
      extensions: [
        display(language), EditorState.readOnly.of(true), EditorView.editable.of(false), EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "The changes", tabindex: "0" }),
        cm.unifiedMergeView({ original: before, mergeControls: false, collapseUnchanged: before === after ? undefined : {} }),
      ],
    }));
  };
}
