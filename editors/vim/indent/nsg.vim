if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal indentexpr=NsgIndent(v:lnum)
setlocal indentkeys=!^F,o,O,0=end,0=->,0+,0&,0<Bar>
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

let s:opening = '\v^\s*(module|player|rewards|system|observables|init>(.*;)@!|strategy\s+\w+%(\{[^}]*\}\w*)*\s+for)>'
let s:closing = '<end(module|player|rewards|system|observables|init|strategy)>'

function! s:code(number) abort
  return substitute(getline(a:number), '"[^"]*"\|//.*', '', 'g')
endfunction

" Blocks do not nest, so the nearest word that opens or closes one settles it.
function! s:in_block(number) abort
  for l:above in range(a:number - 1, 1, -1)
    let l:code = s:code(l:above)
    if l:code =~# '\v' . s:closing
      return 0
    elseif l:code =~# s:opening
      return 1
    endif
  endfor
  return 0
endfunction

" The number of loops that are open at the start of a line.
function! s:loops(number) abort
  call cursor(a:number, 1)
  let l:skip = 'strpart(getline("."), 0, col(".")) =~# "//"'
  return searchpair('\C\<for\s\+\w\+\s\+in\>.*\.\.\&for', '', '\C\<endfor\>', 'bnWrm', l:skip)
endfunction

function! NsgIndent(number) abort
  let l:code = s:code(a:number)
  let l:loops = max([0, s:loops(a:number) - (l:code =~# '^\s*endfor\>')])
  if l:code =~# '\v^\s*(\]\s*)?' . s:closing
    return l:loops * shiftwidth()
  endif
  let l:block = s:in_block(a:number)
  let l:continues = l:code =~# '\v^\s*([-+*&|?:]|\=\>|\<\=\>|\.\.@!)'
  " The `+` of a branch ends under the end of `->`.
  return (l:loops + l:block + l:continues) * shiftwidth() + (l:block && l:code =~# '^\s*+')
endfunction
