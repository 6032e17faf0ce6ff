import { filesSentBy } from '../actions/action';
import { PlanStep } from '../cluster-plan';
import { ObjectChanges } from '../compare/objects';
import { HostChanges } from '../host-changes';
import { admitsNodes, poolTokenChange, Transition } from '../transition';
import { stepsOf } from '.';
import { deleteKeptObjects, helmStep, kubeProxyStep } from './add-ons';
import { requireFloors } from './floors';
import { renderStep } from './render';

/** The steps that `plan` prints. They assume that every host is at the old folder. */
export function manualSteps(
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
    ? [renderStep(transition, hostChanges, touched), ...steps]
    : steps;
}
