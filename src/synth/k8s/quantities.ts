import { isData, nonEmpty } from '../../core/data';
import { ErrorContext, invalid, requireMatch } from '../../core/errors';
import { k8s } from './k8s';

const QUANTITY = /^(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$/;

/** A container's requests or limits. */
export function quantities(
  place: ErrorContext,
  field: string,
  amounts: Record<string, string> = {},
): Record<string, k8s.Quantity> | undefined {
  if (!isData(amounts)) {
    throw invalid(place, field, amounts, 'Use a map, such as { cpu: "200m", memory: "128Mi" }.');
  }
  const remedy = 'Use a Kubernetes quantity, such as "200m" or "128Mi".';
  const entries = Object.entries(amounts).map(([name, amount]) => [
    name,
    k8s.Quantity.fromString(requireMatch(place, `${field}.${name}`, `${amount}`, QUANTITY, remedy)),
  ]);
  return nonEmpty(Object.fromEntries(entries));
}
