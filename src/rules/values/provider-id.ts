import { allSettings } from '../../model/settings';
import { Rule } from '../rule';
import { CheckContext, format } from '../validation/check';

const PROVIDER_ID_FORM = format(
  "the provider's own form, such as hcloud://1234567 or aws:///eu-west-1a/i-0123",
  (text) => /^$|^[\w.+-]+:\/\/.|^ocid1\.|\{\{|\$/.test(text),
);

export const PROVIDER_ID: Rule = {
  id: 'provider-id',
  severity: 'warning',
  breaks:
    'A provider ID is not of the form `provider://id`. The cloud controller cannot find the machine, so the node keeps its uninitialized taint or is deleted. The ID cannot change once the node exists.',
  fix: "Use the provider's own form, or leave it out so that the cloud controller fills it in.",
  check(cluster, report) {
    const scope = new CheckContext(cluster, report, 'the cloud controller cannot find the machine');
    for (const kubelet of allSettings(cluster, 'kubelet')) {
      const id = kubelet.get('providerID');
      if (id) {
        PROVIDER_ID_FORM(id, scope);
      }
    }
  },
};
