;;; client.el --- Ask the server about a file through Eglot -*- lexical-binding: t -*-

;;; Commentary:

;; The answers are left in the buffer, as JSON.

;;; Code:

(package-initialize)
(require 'eglot)
(require 'json)

(defun client-ask ()
  "Replace the text by what the server flags in it, and by a hover."
  ;; `eglot-ensure' waits for the end of a command, and batch mode has none.
  (run-hooks 'post-command-hook)
  (with-timeout (20 (error "No diagnostics came"))
    (while (not (flymake-diagnostics))
      (flymake-start)
      (accept-process-output nil 0.05)))
  (search-forward "wide;")
  (backward-char 2)
  (let* ((diagnostic (car (flymake-diagnostics)))
         (flagged (buffer-substring (flymake-diagnostic-beg diagnostic) (flymake-diagnostic-end diagnostic)))
         (server (eglot-current-server))
         (hover (jsonrpc-request server :textDocument/hover (eglot--TextDocumentPositionParams))))
    (eglot-shutdown server)
    (erase-buffer)
    (insert (json-encode (list :flagged flagged :hover (plist-get (plist-get hover :contents) :value))))))

;;; client.el ends here
