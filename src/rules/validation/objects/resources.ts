// A container's requests and limits.
import { QUANTITIES } from '../formats';
import { isLabelKey } from '../../../core/names';
import { Value } from '../../../model/read/value';
import { parseQuantity } from '../../../upstream/go';
import { Check, fields, format, pairs } from '../check';

const OVERCOMMITTED = /^(cpu|memory|ephemeral-storage)$|kubernetes\.io\//;
const HUGE_PAGES = /^hugepages-/;

const RESOURCE_NAME = format(
  'cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain, such as example.com/gpu',
  (name) =>
    isLabelKey(name) &&
    (OVERCOMMITTED.test(name) ||
      (name.includes('/') ? !name.startsWith('requests.') : HUGE_PAGES.test(name))),
);

function amountOf({ text }: Value): number | undefined {
  return text === undefined ? undefined : parseQuantity(text);
}

const AMOUNT: Check = (value, scope) => {
  const [name, amount] = [`${value.key}`, amountOf(value)];
  if (amount === undefined || amount < 0) {
    scope.refuse(value, `${QUANTITIES}, not below 0`);
  } else if (HUGE_PAGES.test(name)) {
    if (amount % (parseQuantity(name.replace(HUGE_PAGES, '')) ?? NaN) !== 0) {
      scope.refuse(value, 'a whole number of pages of the size in its name');
    }
  } else if (name.includes('/') && !OVERCOMMITTED.test(name) && !Number.isInteger(amount)) {
    scope.refuse(value, 'a whole number');
  }
};

const REQUESTS_WITHIN_LIMITS: Check = (resources, scope) => {
  for (const request of resources.get('requests').entries) {
    const name = `${request.key}`;
    const limit = resources.get('limits', name);
    const [wanted = 0, most] = [amountOf(request), amountOf(limit)];
    const problem = `${request.field} is ${request.text}`;
    if (!OVERCOMMITTED.test(name) && (name.includes('/') || HUGE_PAGES.test(name))) {
      if (wanted !== most) {
        scope.fail(
          request,
          `${problem} with no equal limit`,
          `Set the limit of ${name} to the same.`,
        );
      }
    } else if (most !== undefined && wanted > most) {
      const remedy = 'Lower the request, or raise the limit.';
      scope.fail(request, `${problem}, above its limit of ${limit.text}`, remedy);
    }
  }
};

const HUGE_PAGES_NOT_ALONE: Check = (resources, scope) => {
  const given = ['limits', 'requests'].flatMap((side) => resources.get(side).entries);
  const pages = given.find(({ key }) => HUGE_PAGES.test(`${key}`));
  if (pages && !given.some(({ key }) => key === 'cpu' || key === 'memory')) {
    scope.fail(pages, `${pages.field} is set without cpu or memory`, 'Request one of them too.');
  }
};

export const RESOURCES = fields(
  { limits: pairs(RESOURCE_NAME, AMOUNT), requests: pairs(RESOURCE_NAME, AMOUNT) },
  REQUESTS_WITHIN_LIMITS,
  HUGE_PAGES_NOT_ALONE,
);
