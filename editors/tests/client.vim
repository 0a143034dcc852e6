" Asks the server about the open file through ALE, and leaves its first message in the buffer.

set runtimepath+=/usr/share/vim-ale

function! Test_ask() abort
  ALELint
  for l:attempt in range(400)
    sleep 50m
    for l:item in ale#engine#GetLoclist(bufnr())
      %delete
      return setline(1, l:item.lnum . ': ' . l:item.text)
    endfor
  endfor
endfunction
