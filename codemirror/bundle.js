// Writes codemirror.js: the licence of each package that index.js brings in, and then their code.
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const { metafile, outputFiles: [code] } = buildSync({
  entryPoints: ["index.js"], bundle: true, minify: true, globalName: "codemirror", metafile: true, write: false,
});
const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const licences = [...new Set(folders)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`));
  return `/*! ${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8")}*/\n`;
});
writeFileSync("codemirror.js", licences.join("") + code.text);
