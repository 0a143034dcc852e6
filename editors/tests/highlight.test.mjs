// One table of expectations for all editors.

import assert from "node:assert/strict";
import { test } from "node:test";
import { emacs, neovim, read, vim, vscode } from "./editors.mjs";

// «class text» marks the text that must have this class.
const SAMPLES = {
  "sample.nsg": `«keyword csg» «comment // module "x" 1»
«keyword lts»
«keyword player» «declared robot» «plain walker», [«action go»] «keyword endplayer»
«keyword const» «type double» «plain p2» = «literal 1.5e-3» + «function floor»(«literal 2»);
«keyword module» «declared walker»
  «plain x» : [«literal 0»..«literal 3»] «keyword init» «function min»(«plain N», 1);
  [«action step»,«action calm»] «plain x»<2 -> «literal 0.9» : («primed x'»=x+1) + 0.1 : «literal true»;
  [«action send»!] «plain Fast» & «plain module_1» & «plain in_init» -> («primed y'»=«literal false»);
  [«action slip»] «plain say» -> [«plain p»,«plain q»] : true +
    [«plain lo»,«literal 1»] : true;
«keyword endmodule»
«keyword say» «string "goal"» : «string "there"»; «keyword say» !«plain damp» : "dry"; «keyword say» * : "any";
«keyword formula» «plain Pmaxmin» = «plain say» + «plain minmax»;
«keyword label» «string "a // b\\"» = «plain x»=2; «comment // it's "open»
«keyword observe» «plain robot» : «plain damp», «string "goal"»;
«keyword strategy» «declared patient» «keyword for» «plain robot»
  {«literal true»}* . {«string "alarm"»} -> «plain wait»;
  «plain x»=1 -> 1/2 : «action walker#3» + 1/2 : «action walker#*»;
  «literal @0» & !«literal @12» & «plain then» -> «plain then» «keyword then» «literal @1»;
«keyword endstrategy»
«keyword for» «plain i» «keyword in» «literal 1»..«plain N»
  «keyword module» «declared voter{i}»
    [«action vote{i}_{c+1}»,«action go{1..N}»] «function count»(j, 1, N, «plain x»{j}=1)>0 -> («primed x{i}'»=«plain sum»);
  «keyword endmodule»
  «keyword observe» «plain v»{i} : «plain in», «plain endfor», «plain for», «plain with»{i}, «plain against»;
  «keyword strategy» «declared s{i}» «keyword for» «plain v»{i} true -> «action m{i}#2»; «keyword endstrategy»
«keyword endfor»
«keyword const» «type prob» «plain q» = «plain rate» * «plain prob» + «function func»(min, «plain filter», «plain T»);
«keyword formula» «plain strategy» = «plain observe» + «plain for» + «plain model» + «plain lts» + «plain floor»;
«keyword formula» «plain size» = «plain total»<=1 & «plain recall» & «plain randomised» & «plain Fc»;`,
  "sample.props": `«keyword model» «string "robot.nsg"»;
<<«plain a»,b>>{«keyword size»<=«literal 4», «keyword total»<=9, «keyword recall»} «keyword P»>=0.8 [ «plain size»<=2 «keyword U» «plain recall» ]
[[a]]{«keyword size»<=«plain K», «keyword randomised», «keyword randomized»} «keyword Pmax»=? [ «keyword G» «keyword F» «string "up"» ]
«keyword R»{«string "time"»}«function min»=? [ «keyword Fc» "goal" ] + R=? [«keyword F0» !x] + R=? [ «keyword C» ]
«keyword E» [«keyword F» «plain done»] & «function knows»(«plain spy», vote=1) & A [ «plain Fc»=1 ]
<<a>>{size<=2, «keyword fallback»} R{"r",«keyword disc»=0.9}max=? [ C ] + R=? [ «keyword Cdiscount»=«plain disc» ]
<<a>>{«keyword unbounded», «keyword modes»<=2} P>0 [ «plain modes»<=2 U «plain unbounded» ]
«keyword T»=? [ F<=«plain T» «plain fallback» ] + «keyword Tmin»=? [ F «plain rew» ] + «keyword LRAmax»=? [ x ]
<<a «keyword with» {«keyword size»<=2}, b>>{size<=2, «keyword subjective», «keyword symmetric»} «keyword against» <<c>> «keyword A» [ «plain symmetric» ]
<<a:b>>{«keyword corr», «keyword fair»} max=? («keyword P» [ «keyword F» «plain fair» ] + «keyword R» [ «keyword F» «plain nash» ])
<<a:b>>{«keyword nash», «keyword social», size<=2, «keyword regret»<=1} max=? (P [ F «plain regret»<=1 ] + «keyword P» [ F a ])
«keyword for» i «keyword in» 1..N «function knows_commonly»({«plain a»,b}, «function sum»(j, 1, i, j)>1) «keyword endfor»
«keyword say» «action m#2» : «string "WAIT"»;
«keyword Pmaxmin»=? [ F «plain say» ] + «keyword R»{"r"}«function minmax»=? [ C ] + «keyword Rminmin»{"r"}=? [ C ] > 0 & «keyword Pminmax»>=0.5 [ F a ]
«function filter»(max, Pmax=? [ F^{«keyword rew»{«string "r"»}<=2} x ])`,
};

const MARK = /«(\w+) ([^»]*)»/g;
const unmarked = (text) => text.replace(MARK, "$2");
const quoted = (source) => [...source.matchAll(/"([A-Za-z]\w*)"/g)].map((match) => match[1]);

const reserved = quoted(read("../src/syntax/lexer.rs").match(/#\[token\([^\]]*\]/g).join());
const adapter = read("../src/syntax/adapter.rs");
const functions = quoted(adapter.match(/const FUNCTIONS[^=]*=[^;]*;/)[0]);
const contextual = quoted(adapter.match(/^\s*"\w+" if /gm).join());

test("the samples show each word that is a keyword only in its place", () => {
  assert.ok(reserved.includes("endmodule") && functions.includes("floor") && contextual.includes("observe"));
  const isShown = (word) => new RegExp(`«(keyword|function) ${word}»`).test(Object.values(SAMPLES).join());
  assert.deepEqual(contextual.filter((word) => !isShown(word)), []);
});

for (const editor of [vscode, vim, neovim, emacs]) {
  for (const [name, sample] of Object.entries(SAMPLES)) {
    test(`${editor.name} highlights ${name}`, async () => {
      const classes = await editor.classify(name, unmarked(sample));
      const seen = sample.split("\n").map((line, row) =>
        line.replace(MARK, (_mark, _expected, text, offset) => {
          const column = unmarked(line.slice(0, offset)).length;
          return `«${[...new Set(classes[row].slice(column, column + text.length))].join("+")} ${text}»`;
        }),
      );
      assert.deepEqual(seen, sample.split("\n"));
    });

    test(`${editor.name} knows every keyword and function of the lexer in ${name}`, async () => {
      const lines = [...reserved, ...functions.map((name) => `${name}(x)`)];
      const classes = await editor.classify(name, lines.join("\n"));
      assert.deepEqual(lines.filter((line, row) => classes[row].slice(0, line.search(/\(|$/)).includes("plain")), []);
    });
  }
}
