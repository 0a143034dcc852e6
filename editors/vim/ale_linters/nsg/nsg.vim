" The plugin ALE finds this file by itself.
call ale#linter#Define('nsg', {
      \ 'name': 'nsg',
      \ 'lsp': 'stdio',
      \ 'executable': 'nsg',
      \ 'command': '%e lsp',
      \ 'project_root': {buffer -> expand('#' . buffer . ':p:h')},
      \ })
