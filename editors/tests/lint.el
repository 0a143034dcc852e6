;;; lint.el --- Compile and check the files on the command line -*- lexical-binding: t -*-

;;; Commentary:

;; Any warning of the byte compiler or of Checkdoc is a failure.

;;; Code:

(require 'bytecomp)
(require 'checkdoc)

(package-initialize)

(let ((byte-compile-error-on-warn t)
      (byte-compile-dest-file-function (lambda (_) (expand-file-name "nsg-lint.elc" temporary-file-directory))))
  (dolist (file command-line-args-left)
    (checkdoc-file file)
    (when (or (not (byte-compile-file file)) (get-buffer "*Warnings*"))
      (kill-emacs 1))))

;;; lint.el ends here
