import assert from "node:assert/strict";
import { test } from "node:test";
import { emacs, neovim, read, vim } from "./editors.mjs";

const INDENTED = `smg
player robot walker endplayer
player wind
  [blow], [calm]
endplayer
module walker
  // no endmodule here
  x : [0..3] init 0;
  [step] x<2
    -> 0.9 : (x'=x+1)
     + 0.1 : (x'=3);
  [wait] true -> true;
endmodule
module runner = walker [
  x=y
] endmodule
init
  x=0
endinit
formula strategy = x=1
  | x=2;
strategy plan for robot
  x=0 -> step;
  ...;
endstrategy
for i in 1..N
  // no endfor here
  module m{i}
    for c in 1..M [a{c}] true -> true; endfor
    for c in 1..M
      [b{i}_{c}] true
        -> true;
    endfor
  endmodule
  strategy s{i} for p{i}
    true -> a1;
  endstrategy
endfor
label "goal" = x=2;
`;

for (const editor of [vim, neovim, emacs]) {
  test(`${editor.name} indents blocks and continued lines`, () => {
    assert.equal(editor.indent("indent.nsg", INDENTED.replace(/^ *(?=.)/gm, "       ")), INDENTED);
  });

  test(`${editor.name} comments a line out`, () => {
    assert.equal(editor.comment("comment.props", "A [ G x=1 ]\n"), "// A [ G x=1 ]\n");
  });
}

test("VS Code indents blocks", () => {
  const { increaseIndentPattern, decreaseIndentPattern } = JSON.parse(read("vscode/language-configuration.json")).indentationRules;
  const matching = (pattern) => INDENTED.split("\n").filter((line) => new RegExp(pattern).test(line));
  assert.deepEqual(matching(increaseIndentPattern), ["player wind", "module walker", "module runner = walker [", "init", "strategy plan for robot",
    "for i in 1..N", "  module m{i}", "    for c in 1..M", "  strategy s{i} for p{i}"]);
  assert.deepEqual(matching(decreaseIndentPattern), ["endplayer", "endmodule", "] endmodule", "endinit", "endstrategy",
    "    endfor", "  endmodule", "  endstrategy", "endfor"]);
});

test("Vim leaves MSBuild's .props files alone", () => {
  assert.ok(!vim.classify("build.props", "<Project>\nmodule").flat().includes("keyword"));
});
