;;; driver.el --- What the tests ask of Emacs -*- lexical-binding: t -*-

;;; Commentary:

;; Each function leaves its result in the buffer.

;;; Code:

(require 'json)
(require 'nsg-mode)

(defun driver-styles ()
  "Replace the text by the face of each of its characters, as JSON."
  (font-lock-ensure)
  (let* ((faces (lambda (line)
                  (vconcat (mapcar (lambda (column) (format "%s" (get-text-property column 'face line)))
                                   (number-sequence 0 (1- (length line)))))))
         (styles (vconcat (mapcar faces (split-string (buffer-string) "\n")))))
    (erase-buffer)
    (insert (json-encode styles))))

(defun driver-indent ()
  "Indent every line."
  (indent-region (point-min) (point-max)))

(defun driver-comment ()
  "Comment out every line."
  (comment-region (point-min) (point-max)))

;;; driver.el ends here
