if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal comments=:// commentstring=//\ %s formatoptions-=t formatoptions+=croql
setlocal expandtab shiftwidth=2 softtabstop=2

" For % under matchit. A variable's `init` opens no block.
let b:match_words = join(map(['module', 'player', 'rewards', 'system', 'observables'],
      \ {_, word -> '\<' . word . '\>:\<end' . word . '\>'}), ',')
      \ . ',\<strategy\ze\s\+\S\+\s\+for\>:\<endstrategy\>,^\s*\zsinit\>:\<endinit\>,<<:>>'
      \ . ',\<for\ze\s\+\w\+\s\+in\>:\<endfor\>'

let b:undo_ftplugin = 'setlocal comments< commentstring< formatoptions< expandtab< shiftwidth< softtabstop<'
      \ . ' | unlet! b:match_words'
