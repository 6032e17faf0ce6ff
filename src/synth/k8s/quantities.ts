import { nonEmpty } from '../../core/data';
import { ErrorContext, invalid } from '../../core/errors';
import { parseQuantity } from '../../upstream/go';
import { k8s } from './k8s';

/** A container's requests or limits. */
export function quantities(
  place: ErrorContext,
  field: string,
  amounts: Record<string, string> = {},
): Record<string, k8s.Quantity> | undefined {
  const remedy = 'Use a Kubernetes quantity, such as "200m" or "128Mi".';
  const entries = Object.entries(amounts).map(([name, amount]) => {
    const text = `${amount}`;
    if (!/^\.?\d/.test(text) || parseQuantity(text) === undefined) {
      throw invalid(place, `${field}.${name}`, text, remedy);
    }
    return [name, k8s.Quantity.fromString(text)];
  });
  return nonEmpty(Object.fromEntries(entries));
}
