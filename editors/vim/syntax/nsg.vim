" Models and property files of nsg.

if exists('b:current_syntax')
  finish
endif

syntax keyword nsgKeyword module player nextgroup=nsgDeclared skipwhite
syntax keyword nsgKeyword rewards init system observables const formula global label observable
syntax keyword nsgKeyword endmodule endplayer endrewards endinit endsystem endobservables endstrategy
syntax keyword nsgKeyword csg smg mdp pomdp dtmc probabilistic nondeterministic
syntax keyword nsgType bool int double
syntax keyword nsgBoolean true false
syntax keyword nsgLogic P Pmin Pmax R Rmin Rmax S Smin Smax Tmin Tmax LRA LRAmin LRAmax A E C I F G U W X
syntax keyword nsgFunction min max
syntax match nsgDeclared /\v\h\w*%(\{[^}]*\}\w*)*/ contained

" Of two matches that start at one place, the later wins.
syntax match nsgNumber /\v(<\d+(\.\d+)?|\.\d+)([eE][+-]?\d+)?/
syntax match nsgMode /@\d\+/
syntax match nsgOperator /\.\.\.\=\|<<\|>>\|<=>\|[-=]>\|[&|]\|!=\@!/
syntax match nsgPrimed /\v<\h\w*%(\{[^}]*\}\w*)*'/
syntax match nsgString /"[^"]*"/
syntax match nsgComment "//.*" contains=nsgTodo,@Spell
syntax keyword nsgTodo RESULT TODO FIXME contained

" The actions of a command, a reward or a player.
syntax match nsgActions /\v((^|[;,|]|<player\s+\S+)\s*)@80<=\[%([[:alnum:]_, \t!?]|\{[^}]*\})*\]%(\s*:)@!/ contains=nsgAction
syntax match nsgAction /\v\h\w*%(\{[^}]*\}\w*)*/ contained
syntax match nsgCommand /\v<\h\w*%(\{[^}]*\}\w*)*#(\d+|\*)/

" PRISM does not reserve these words, so they are keywords only in their places.
syntax match nsgKeyword /\v<strategy\ze\s+\w+%(\{[^}]*\}\w*)*\s+for>/ nextgroup=nsgDeclared skipwhite
syntax match nsgKeyword /\v(<strategy\s+\w+%(\{[^}]*\}\w*)*\s+)@80<=for>/
syntax match nsgKeyword /\v<for\ze\s+\w+\s+in>.*\.\./
syntax match nsgKeyword /\v(<for\s+\w+\s+)@80<=in>\ze.*\.\./
syntax match nsgKeyword /\v<endfor>\ze\s*($|\/\/|[^-+*/^=<>!&|?:;,)' \t\]])/
syntax match nsgKeyword /\v<(against\ze\s*\<\<|with\ze\s*\{\s*(size|unbounded|modes|recall|fallback|randomi[sz]ed)>)/
syntax match nsgKeyword /\v<then\ze\s*\@\d/
syntax match nsgKeyword /\v<observe\ze\s+\w+%(\{[^}]*\}\w*)*\s*:/
syntax match nsgKeyword /\v((^|;)\s*)@80<=<say>\ze\s*%(%(\w|["(!@])[^;]*|\*\s*):\s*"/
syntax match nsgLogic /\v<([PRST]|LRA)%(min|max){2}>\ze\s*%(\=\s*\?|\{|[<>][^[]*\[)/
syntax match nsgFunction /\v(\}\s*)@20<=<%(min|max){2}>/
syntax match nsgKeyword /\v^\s*\zsmodel\ze\s*"/
syntax match nsgKeyword "\v^\s*\zslts>\ze\s*($|//|\a)"
syntax match nsgKeyword /\v((\>\>|\]\]|<with)\s*\{[^}]*)@80<=<((size|total|modes|regret)\ze\s*\<|nash>|corr>|social>|fair>|unbounded>|recall>|fallback>|subjective>|symmetric>|randomi[sz]ed>)/
syntax match nsgLogic /\v(\[\s*)@20<=F[c0]>\ze\s*(\w|["(]|!\=@!)/
syntax match nsgType /\v<(prob|rate)\ze\s+\h\w*\s*[=;]/
syntax match nsgLogic /\v<(T>\ze\s*(\=\s*\?|m(in|ax)>)|Cdiscount\ze\s*\=|rew\ze\s*\{)/
syntax match nsgKeyword /\v(<R(min|max){,2}\s*\{[^}]*)@80<=<disc\ze\s*\=/
syntax match nsgFunction /\v<(floor|ceil|round|pow|mod|log|multi|comp|forall|exists|enabled|knows|func|filter)\ze\s*\(/
syntax match nsgFunction /\v<(sum|product|count|knows_together|knows_commonly)\ze\s*\(/

highlight default link nsgKeyword Keyword
highlight default link nsgLogic Keyword
highlight default link nsgType Type
highlight default link nsgBoolean Boolean
highlight default link nsgFunction Function
highlight default link nsgDeclared Structure
highlight default link nsgNumber Number
highlight default link nsgMode Number
highlight default link nsgOperator Operator
highlight default link nsgPrimed Identifier
highlight default link nsgAction Tag
highlight default link nsgCommand Tag
highlight default link nsgString String
highlight default link nsgComment Comment
highlight default link nsgTodo Todo

let b:current_syntax = 'nsg'
