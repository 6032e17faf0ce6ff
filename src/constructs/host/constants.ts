/** The kinds of host, for the `roles` of a `HostFile` or a `SystemdUnit`. */
export enum HostRole {
  /** A node that runs the control plane. */
  CONTROL_PLANE = 'control-plane',
  /** A named worker. The machines of a pool are not included. */
  WORKER = 'worker',
  /** The machines of a node pool. */
  POOL = 'pool',
  /** A member of an external etcd. */
  ETCD = 'etcd',
}

/** What must be at a host path, for the `pathType` of a `HostMount`. */
export enum HostPathType {
  /** A directory, which is created if it is missing. */
  DIRECTORY_OR_CREATE = 'DirectoryOrCreate',
  /** A directory. */
  DIRECTORY = 'Directory',
  /** A file, which is created empty if it is missing. */
  FILE_OR_CREATE = 'FileOrCreate',
  /** A file. */
  FILE = 'File',
  /** A Unix socket. */
  SOCKET = 'Socket',
  /** A character device. */
  CHAR_DEVICE = 'CharDevice',
  /** A block device. */
  BLOCK_DEVICE = 'BlockDevice',
}
