;;; nsg-mode.el --- Major mode for nsg models and properties -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "27.1"))
;; Keywords: languages
;; SPDX-License-Identifier: MIT OR Apache-2.0

;;; Commentary:

;; Highlighting, indentation and Imenu for the models and property files of
;; nsg, a model checker for natural strategies.  `M-x eglot' starts `nsg lsp'.

;;; Code:

(defgroup nsg nil
  "Models and property files of nsg."
  :group 'languages)

(defcustom nsg-program "nsg"
  "The nsg program, which Eglot starts as the language server."
  :type 'string)

(defcustom nsg-indent-offset 2
  "Columns for each level of indentation."
  :type 'integer
  :safe #'integerp)

(defvar nsg-mode-syntax-table
  (let ((table (make-syntax-table)))
    (dolist (character (string-to-list "+-*^=<>&|!?:'\\$%@"))
      (modify-syntax-entry character "." table))
    (modify-syntax-entry ?/ ". 12" table)
    (modify-syntax-entry ?\n ">" table)
    table)
  "Syntax table for `nsg-mode'.")

(rx-define nsg--word (&rest words) (seq symbol-start (or words) symbol-end))
(rx-define nsg--braces (seq "{" (* (not (any "}\n"))) "}"))
(rx-define nsg--name (seq symbol-start (+ (any alnum "_")) (* nsg--braces (* (any alnum "_")))))
(rx-define nsg--loop
  (seq (group-n 1 (nsg--word "for")) (+ blank) nsg--name (+ blank) (group-n 2 (nsg--word "in")) (*? nonl) ".."))
(rx-define nsg--closing
  (nsg--word "endmodule" "endplayer" "endrewards" "endinit" "endsystem" "endobservables" "endstrategy"))

(defconst nsg--font-lock-keywords
  `((,(rx nsg--name "#" (or (+ digit) "*")) . 'font-lock-preprocessor-face)
    (,(rx (or nsg--closing
              (nsg--word "module" "player" "rewards" "init" "system" "observables"
                         "const" "formula" "global" "label" "observable"
                         "csg" "smg" "mdp" "pomdp" "dtmc" "probabilistic" "nondeterministic"
                         "P" "Pmin" "Pmax" "R" "Rmin" "Rmax" "S" "Smin" "Smax" "Tmin" "Tmax"
                         "LRA" "LRAmin" "LRAmax" "A" "E" "C" "I" "F" "G" "U" "W" "X")))
     . 'font-lock-keyword-face)
    (,(rx (nsg--word "bool" "int" "double")) . 'font-lock-type-face)
    (,(rx (nsg--word "true" "false")) . 'font-lock-constant-face)
    (,(rx "@" (+ digit)) . 'font-lock-constant-face)
    (,(rx (nsg--word "min" "max")) . 'font-lock-builtin-face)
    (,(rx (nsg--word "module" "player") (+ blank) (group nsg--name)) 1 'font-lock-function-name-face)
    (,(rx nsg--name "'") . 'font-lock-variable-name-face)
    ;; The actions of a command, a reward or a player.
    (,(rx (or bol (any ";,|") (seq "player" (+ blank) nsg--name)) (* blank)
          "[" (group (* (or (any alnum blank "_,!?") nsg--braces))) "]" (* blank) (or eol (not (any blank ":"))))
     1 'font-lock-preprocessor-face)
    (,(rx symbol-start (+ digit) (? "." (+ digit)) (? (any "eE") (? (any "+-")) (+ digit)))
     . 'font-lock-constant-face)
    ;; PRISM does not reserve these words, so they are keywords only in their places.
    (,(rx (group (nsg--word "strategy")) (+ blank) (group nsg--name) (+ blank) (group (nsg--word "for")))
     (1 'font-lock-keyword-face) (2 'font-lock-function-name-face) (3 'font-lock-keyword-face))
    (,(rx (group (nsg--word "observe")) (+ blank) nsg--name (* blank) ":") 1 'font-lock-keyword-face)
    (,(rx (or bol ";") (* blank) (group (nsg--word "say")) (* blank)
          (or (seq (any alnum "_\"(!@") (*? (not (any ";\n")))) (seq "*" (* blank))) ":" (* blank) "\"")
     1 'font-lock-keyword-face)
    (,(rx symbol-start (group (or (any "PRST") "LRA") (= 2 (or "min" "max"))) (* blank)
          (or (seq "=" (* blank) "?") "{" (seq (any "<>") (* (not (any "[\n"))) "[")))
     1 'font-lock-keyword-face)
    (,(rx "}" (* blank) (group (= 2 (or "min" "max"))) symbol-end) 1 'font-lock-builtin-face)
    (,(rx nsg--loop) (1 'font-lock-keyword-face) (2 'font-lock-keyword-face))
    (,(rx (group (nsg--word "endfor")) (* blank) (or eol "//" (not (any blank "-+*/^=<>!&|?:;,)']"))))
     1 'font-lock-keyword-face)
    (,(rx (or (seq (group-n 1 (nsg--word "against")) (* blank) "<<")
              (seq (group-n 1 (nsg--word "with")) (* blank) "{" (* blank)
                   (nsg--word "size" "unbounded" "modes" "recall" "fallback" "randomised" "randomized"))))
     1 'font-lock-keyword-face)
    (,(rx (group (nsg--word "then")) (* blank) "@" digit) 1 'font-lock-keyword-face)
    (,(rx bol (* blank) (group "model") (* blank) "\"") 1 'font-lock-keyword-face)
    (,(rx bol (* blank) (group (nsg--word "lts")) (* blank) (or eol "//" alpha)) 1 'font-lock-keyword-face)
    (,(rx "[" (* blank) (group (nsg--word "Fc" "F0")) (* blank) (or (any alnum "_\"(") (seq "!" (not "="))))
     1 'font-lock-keyword-face)
    (,(rx (group (nsg--word "prob" "rate")) (+ blank) nsg--name (* blank) (any "=;")) 1 'font-lock-type-face)
    (,(rx (or (seq (group-n 1 (nsg--word "T")) (* blank) (or (seq "=" (* blank) "?") (nsg--word "min" "max")))
              (seq (group-n 1 (nsg--word "Cdiscount")) (* blank) "=")
              (seq (any "{,") (* blank) (group-n 1 (nsg--word "disc")) (* blank) "=")
              (seq (group-n 1 (nsg--word "rew")) (* blank) "{")))
     1 'font-lock-keyword-face)
    (,(rx (or ">>" "]]" (nsg--word "with")) (* blank) "{")
     (,(rx (or (seq (group-n 1 (nsg--word "size" "total" "modes" "regret")) (* blank) "<")
               (group-n 1 (nsg--word "unbounded" "recall" "fallback" "randomised" "randomized"
                                     "subjective" "symmetric" "nash" "corr" "social" "fair"))))
      (save-excursion (skip-chars-forward "^}\n") (point)) nil (1 'font-lock-keyword-face)))
    (,(rx (group (nsg--word "floor" "ceil" "round" "pow" "mod" "log"
                            "multi" "comp" "forall" "exists" "sum" "product" "count" "enabled"
                            "knows" "knows_together" "knows_commonly" "func" "filter"))
          (* blank) "(")
     1 'font-lock-builtin-face))
  "Highlighting for `nsg-mode'.")

(defconst nsg--block-boundary
  (rx (or (group nsg--closing)
          (seq bol (* blank)
               (or (nsg--word "module" "player" "rewards" "system" "observables")
                   (seq (nsg--word "init") (* (not (any ";\n"))) eol)
                   (seq "strategy" (+ blank) nsg--name (+ blank) (nsg--word "for"))))))
  "Matches the start of a block or, as group 1, its end.")

(defun nsg--in-block-p ()
  "Whether point is in a block.
Blocks do not nest, so the nearest boundary settles it."
  (save-excursion
    (let (found)
      (while (and (setq found (re-search-backward nsg--block-boundary nil t))
                  (save-match-data (nth 8 (syntax-ppss)))))
      (and found (not (match-beginning 1))))))

(defun nsg--loops ()
  "The number of loops that are open at point."
  (let ((end (point))
        (loops 0))
    (save-excursion
      (goto-char (point-min))
      (while (re-search-forward (rx (or nsg--loop (nsg--word "endfor"))) end t)
        (unless (save-match-data (nth 8 (syntax-ppss)))
          (setq loops (if (match-beginning 1) (1+ loops) (max 0 (1- loops)))))))
    loops))

(defun nsg--indentation ()
  "The column at which the current line should start."
  (save-excursion
    (back-to-indentation)
    (let* ((case-fold-search nil)
           (block (nsg--in-block-p))
           (loops (max 0 (- (nsg--loops) (if (looking-at-p (rx (nsg--word "endfor"))) 1 0))))
           (base (* nsg-indent-offset (if block (1+ loops) loops))))
      (cond ((looking-at-p (rx (? "]" (* blank)) nsg--closing)) (* nsg-indent-offset loops))
            ;; The + of a branch ends under the end of ->.
            ((and block (looking-at-p "\\+")) (+ base nsg-indent-offset 1))
            ((looking-at-p (rx (or (any "-+*&|?:") "=>" "<=>" (seq "." (not "."))))) (+ base nsg-indent-offset))
            (t base)))))

(defun nsg-indent-line ()
  "Indent the current line of a model or property file."
  (interactive)
  (if (<= (current-column) (current-indentation))
      (indent-line-to (nsg--indentation))
    (save-excursion (indent-line-to (nsg--indentation)))))

;;;###autoload
(define-derived-mode nsg-mode prog-mode "nsg"
  "Major mode for the models and property files of nsg."
  (setq-local comment-start "// "
              comment-start-skip "//+[ \t]*"
              font-lock-defaults '(nsg--font-lock-keywords)
              indent-line-function #'nsg-indent-line
              indent-tabs-mode nil
              imenu-generic-expression
              `((nil ,(rx bol (* blank) (or "module" "player" "strategy" "formula" "label" "rewards")
                          (+ blank) (? "\"") (group nsg--name))
                     1))))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.\\(?:nsg\\|prism\\|nm\\|smg\\|props\\|pctl\\)\\'" . nsg-mode))

(defvar eglot-server-programs)
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs `(nsg-mode . ,(lambda (&rest _) (list nsg-program "lsp")))))

(provide 'nsg-mode)
;;; nsg-mode.el ends here
