import js from '@eslint/js';
import globals from 'globals';

const DASHBOARD = 'src/dashboard/*.js';

export default [
  js.configs.recommended,
  {
    // Node.js 18 is the oldest that must run these files.
    languageOptions: { ecmaVersion: 2022, sourceType: 'module' },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      curly: ['error', 'multi-line'],
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { ignores: [DASHBOARD], languageOptions: { globals: globals.nodeBuiltin } },
  { files: [DASHBOARD], languageOptions: { globals: globals.browser } },
];
