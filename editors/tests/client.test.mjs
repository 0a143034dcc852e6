// The editors' own clients, set up by the README's lines, against the `nsg` on the PATH.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { VI_OPTIONS, manifest, read, root, run, save } from "./editors.mjs";

const MODEL = `mdp
const int wide = 2*3;
module m
  x : [0..9];
endmodule
label "größe" = x<wide; label "🙂" = x<narrow;
`;

const snippet = (start) => read("README.md").split("```").find((block) => block.startsWith(start)).replace(/.*/, "");
const setUp = (language, name) => save(name, snippet(`${language}\n`).replaceAll("/path/to/nsg/editors", root));

function answer(program, before, after) {
  const path = save("client.nsg", MODEL);
  run(program, [...before, path, ...after]);
  return readFileSync(path, "utf8");
}

const CLIENTS = {
  Neovim: () => answer("nvim", [...VI_OPTIONS, "--cmd", "luafile tests/client.lua", "-u", setUp("lua", "init.lua")], ["+Ask", "+wq"]),
  Eglot: () => answer("emacs", ["--batch", "-l", setUp("elisp", "init.el"), "-l", "tests/client.el"], ["-f", "client-ask", "-f", "save-buffer"]),
};

for (const [name, ask] of Object.entries(CLIENTS)) {
  test(`${name} gets diagnostics and hovers, in the right places after non-ASCII text`, () => {
    const { flagged, hover } = JSON.parse(ask());
    assert.equal(flagged, "narrow");
    assert.match(hover, /constant wide : int = 6/);
  });
}

test("Vim gets diagnostics through ALE", () => {
  const options = [...VI_OPTIONS, "--cmd", "source tests/client.vim", "-u", setUp("vim", "vimrc")];
  assert.match(answer("vim", options, ["+call Test_ask()", "+wq"]), /^6: unknown name `narrow`/);
});

test("the README's commands format files", () => {
  save("robot.props", "A[G true]");
  const folder = dirname(save("robot.nsg", "mdp const N=1;"));
  assert.equal(run("bash", ["-ec", `cd "$0"${snippet("sh\nnsg fmt")}`, folder]), "mdp\nconst N = 1;\n");
});

test("VS Code's snippets parse, with their defaults filled in", () => {
  for (const { language, path } of manifest.contributes.snippets) {
    const bodies = Object.values(JSON.parse(read("vscode", path))).flatMap((entry) => entry.body);
    const text = bodies.join("\n").replace(/\$\{\d[:|]([^,}]*)[^}]*\}|\$0/g, "$1");
    assert.doesNotThrow(() => run("nsg", ["fmt", save(language === "nsg" ? "snippets.nsg" : "snippets.props", text)]));
  }
});
