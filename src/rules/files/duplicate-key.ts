import { Rule } from '../rule';
import { mustParse, reportProblems } from './problems';

export const DUPLICATE_KEY: Rule = {
  id: 'duplicate-key',
  severity: 'error',
  breaks: 'A mapping has one key twice. One value is lost, and strict readers refuse the file.',
  fix: 'Merge the two.',
  check: reportProblems('duplicate-key', mustParse),
};
