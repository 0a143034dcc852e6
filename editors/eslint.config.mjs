import js from "@eslint/js";
import ts from "typescript-eslint";

export default [{ ignores: ["vscode/dist"] }, js.configs.recommended, ...ts.configs.strict];
