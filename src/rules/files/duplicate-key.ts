import { Rule } from '../rule';
import { mustParse, reportProblems } from './problems';

export const DUPLICATE_KEY: Rule = {
  id: 'duplicate-key',
  severity: 'error',
  breaks:
    'A mapping has the same key twice. One value is lost, and strict parsers refuse the file.',
  fix: 'Merge the two.',
  check: reportProblems('duplicate-key', mustParse),
};
