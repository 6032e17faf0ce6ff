import js from '@eslint/js';
import typescript from 'typescript-eslint';

// A folder of src may import from itself and from the layers above it, never from a sibling.
const LAYERS = [
  ['core'],
  ['rules'],
  ['output'],
  ['kubeadm', 'etcd', 'kube-proxy', 'cloud', 'network', 'host', 'security', 'argocd'],
  ['cluster'],
  ['adopt'],
  ['cli'],
];

const layerRules = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => {
    const forbidden = LAYERS.slice(depth)
      .flat()
      .filter((other) => other !== folder);
    const pattern = {
      regex: `^(\\.\\./)+(${[...forbidden, 'index'].join('|')})(/|$)`,
      message: `src/${folder} may import only from the layers above it: see CONTRIBUTING.md.`,
    };
    return {
      files: [`src/${folder}/**`],
      rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] },
    };
  }),
);

export default typescript.config(
  js.configs.recommended,
  typescript.configs.recommended,
  { rules: { curly: 'error', eqeqeq: 'error', 'no-undef': 'off' } },
  {
    files: ['src/**'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  { files: ['**/*.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  layerRules,
);
