import { Rule } from '../rule';
import { mustParse, reportProblems } from './problems';

export const FILE_LIMIT: Rule = {
  id: 'file-limit',
  severity: 'error',
  breaks: 'A file exceeds the limit on size, nesting or alias expansion, so it was not checked.',
  fix: 'Split the file, or write the repeated parts out.',
  check: reportProblems('limit', mustParse),
};
