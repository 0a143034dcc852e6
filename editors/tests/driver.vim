" The vimrc of the tests. Each function leaves its result in the buffer.

set runtimepath^=vim
filetype plugin indent on
syntax on

function! s:style(line, column) abort
  let l:group = synIDattr(synID(a:line, a:column, 1), 'name')
  return empty(l:group) ? '' : matchstr(execute('highlight ' . l:group), 'links to \zs\w\+')
endfunction

function! Test_styles() abort
  let l:styles = map(getline(1, '$'), {row, text -> map(range(len(text)), {column -> s:style(row + 1, column + 1)})})
  %delete
  call setline(1, json_encode(l:styles))
endfunction

function! Test_indent() abort
  normal! gg=G
endfunction

function! Test_comment() abort
  call setline(1, printf(&commentstring, getline(1)))
endfunction
