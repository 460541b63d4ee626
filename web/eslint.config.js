import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "src/api/schema.d.ts"] },
  js.configs.recommended,
  typescript.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { "react-hooks": hooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(JSXIdentifier, Identifier)[name=/^(dangerouslySetI|i)nnerHTML$/]",
          message: "What comes from a cluster is always text.",
        },
      ],
    },
  },
  { files: ["*.{js,ts}", "**/*.test.ts"], extends: [typescript.configs.disableTypeChecked] },
);
