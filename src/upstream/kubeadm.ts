/**
 * kubeadm, for a shell. It copies every `*_proxy` variable that it finds into the control plane's
 * pods, which would then depend on who ran it.
 */
export const KUBEADM = 'env -i PATH="$PATH" kubeadm';
