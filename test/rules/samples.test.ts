import { SAMPLES } from './samples';
import { findingsOf, summary } from './support';

test('there are 38 samples', () => {
  expect(SAMPLES).toHaveLength(38);
});

describe.each(SAMPLES)('$name', ({ text, twin, severity, field }) => {
  test(`gets a finding that names the field, with severity ${severity}`, () => {
    const naming = findingsOf(text).filter((finding) =>
      field.test(`${finding.field} ${finding.message}`),
    );
    expect(naming.map((finding) => finding.severity)).toContain(severity);
  });

  test('has a twin with no finding', () => {
    expect(findingsOf(twin).map(summary)).toEqual([]);
  });
});
