import { Rule } from '../rule';
import { mustParse, reportProblems } from './problems';

export const YAML_SYNTAX: Rule = {
  id: 'yaml-syntax',
  severity: 'error',
  breaks: 'A document is not valid YAML or JSON, so no program can read it.',
  fix: 'Correct it at the line shown. Render a template before checking it.',
  check: reportProblems('syntax', mustParse),
};
