import { filesSentBy } from '../actions/action';
import { PlanStep } from '../cluster-plan';
import { ObjectChanges } from '../compare/objects';
import { EncryptionChange } from '../encryption';
import { HostChanges } from '../host-changes';
import { admitsNodes, poolTokenChange, Transition } from '../transition';
import { stepsOf } from '.';
import { deleteKeptObjects, helmStep, kubeProxyStep } from './add-ons';
import { renderStep } from './first';
import { requireFloors } from './floors';

/** The steps that `plan` prints. They take the hosts to be at the old folder, and the keys from disk. */
export function stepsByHand(
  transition: Transition,
  hostChanges: readonly HostChanges[],
  objects: ObjectChanges,
): PlanStep[] {
  const afterSync = kubeProxyStep(transition, objects);
  const { applyFirst } = transition.settings;
  const steps = stepsOf([transition], hostChanges, {
    publishesToken: admitsNodes(transition),
    poolTokens: poolTokenChange(transition),
    addOns: [...helmStep(transition), ...(applyFirst ? [] : afterSync)],
    last: [...(applyFirst ? afterSync : []), ...deleteKeptObjects([transition], objects.kept)],
  });
  const touched = new Set(steps.map(({ host }) => host));
  const sendsFiles = steps.some(({ actions }) => actions.some(filesSentBy));
  return sendsFiles || admitsNodes(transition) || requireFloors(hostChanges).length > 0
    ? [renderStep(transition, hostChanges, new EncryptionChange(transition), touched), ...steps]
    : steps;
}
