// Writes ../built/FILE.js for each TypeScript file: `node compile_typescript.cjs FILE...`.
// Each statement stays on its line, so that every error names the line that its author wrote.
"use strict";

const fs = require("fs");
const { SourceMap } = require("module");
const path = require("path");
const ts = require(path.resolve("../typescript"));

const readJson = (name) => ts.readConfigFile(name, ts.sys.readFile).config;
const own = ts.convertCompilerOptionsFromJson(readJson("tsconfig.json")?.compilerOptions, ".").options;
// As tsc does in a project, so that named imports from a CommonJS package work.
const isCommonJs = fs.existsSync("package.json") && readJson("package.json")?.type !== "module";

// The lines of the code that begin inside a template string, which must be left as they are.
function quotedLines(code) {
  const file = ts.createSourceFile("code.js", code, ts.ScriptTarget.Latest);
  const lineAt = (place) => file.getLineAndCharacterOfPosition(place).line;
  const lines = new Set();
  (function visit(node) {
    if (ts.isTemplateLiteralToken(node)) {
      for (let line = lineAt(node.getStart(file)); line < lineAt(node.end); line++) lines.add(line + 1);
    }
    ts.forEachChild(node, visit);
  })(file);
  return lines;
}

function onItsOwnLines({ outputText, sourceMapText }) {
  const code = outputText.replace(/^#!.*/, "").replace(/\/\/# sourceMappingURL=.*$/, "");
  const [map, quoted] = [new SourceMap(JSON.parse(sourceMapText)), quotedLines(code)];
  let present = 0;
  return code.split("\n").map((text, line) => {
    const entry = map.findEntry(line, text.length - text.trimStart().length);
    const wanted = entry.generatedLine === line ? entry.originalLine : 0;
    const breaks = quoted.has(line) ? 1 : Math.max(0, wanted - present);
    present += breaks;
    return "\n".repeat(breaks) + (breaks ? text : ` ${text.trimStart()}`);
  }).join("");
}

for (const fileName of process.argv.slice(2)) {
  const compilerOptions = {
    target: ts.ScriptTarget.ES2022,
    module: isCommonJs ? ts.ModuleKind.CommonJS : ts.ModuleKind.ESNext,
    esModuleInterop: true,
    experimentalDecorators: own.experimentalDecorators,
    useDefineForClassFields: own.useDefineForClassFields ?? !(own.target < ts.ScriptTarget.ES2022),
    newLine: ts.NewLineKind.LineFeed,
    removeComments: true,
    sourceMap: true,
  };
  const made = ts.transpileModule(fs.readFileSync(fileName, "utf8"), { fileName, compilerOptions, reportDiagnostics: true });
  for (const { file, start, messageText } of made.diagnostics.filter((each) => each.file)) {
    const { line, character } = file.getLineAndCharacterOfPosition(start);
    console.error(`${fileName}:${line + 1}:${character + 1}: error: ${ts.flattenDiagnosticMessageText(messageText, " ")}`);
    process.exitCode = 1;
  }
  const target = path.join("../built", `${fileName}.js`);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.writeFileSync(target, onItsOwnLines(made));
}
