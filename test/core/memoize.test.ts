import { memoize } from '../../src/core/memoize';

function counted() {
  const compute = jest.fn((text: string) => text.length);
  return { compute, lengthOf: memoize(compute, String) };
}
const large = (index: number) => `${index}`.padEnd(100_000);

test('each input is worked out once, also when its result is falsy', () => {
  const { compute, lengthOf } = counted();
  expect(['', 'ab', '', 'ab'].map(lengthOf)).toEqual([0, 2, 0, 2]);
  expect(compute).toHaveBeenCalledTimes(2);
});

test('what is asked for all the time is kept, and the rest is forgotten', () => {
  const { compute, lengthOf } = counted();
  for (let index = 0; index < 50; index++) {
    lengthOf('shared');
    lengthOf(large(index));
  }
  expect(compute).toHaveBeenCalledTimes(51);
  lengthOf(large(0));
  expect(compute).toHaveBeenCalledTimes(52);
});
