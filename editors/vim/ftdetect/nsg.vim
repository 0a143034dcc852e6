" vint: -ProhibitAutocmdWithNoGroup
autocmd BufNewFile,BufRead *.nsg,*.prism,*.nm,*.smg,*.pctl setlocal filetype=nsg
" MSBuild's XML files end in .props too.
autocmd BufNewFile,BufRead *.props if getline(1) !~# '^\s*<[^<]' | setlocal filetype=nsg | endif
