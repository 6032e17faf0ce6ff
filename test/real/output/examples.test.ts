import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { NEWEST_TESTED_VERSION, TESTED_VERSIONS } from '../../../projenrc/programs/install';
import { RECORD_FILE } from '../../../src/model/layout';
import { ApiServer } from '../../support/api-server';
import {
  expectAcceptedManifests,
  expectLoadableProxyConfig,
  expectValidKubeadmFiles,
  expectWorkingDryRuns,
  founderOf,
} from './checks';
import { Workspace } from './rendered';

jest.setTimeout(600_000);

const ROOT = path.join(__dirname, '../../..');
const DIST = path.join(ROOT, 'dist');
const examples = fs.readdirSync(DIST).filter((at) => fs.existsSync(`${DIST}/${at}/${RECORD_FILE}`));

// The scenarios cover the minors between.
const VERSIONS = [...new Set([TESTED_VERSIONS[0], NEWEST_TESTED_VERSION])];

describe.each(VERSIONS)('for Kubernetes %s', (version) => {
  let workspace: Workspace;
  let api: ApiServer;

  // The committed dist is for a version that may have no binaries here.
  beforeAll(async () => {
    workspace = new Workspace();
    execFileSync(process.execPath, [`${ROOT}/projenrc/run-examples.js`, version], {
      env: { ...process.env, CDK8S_OUTDIR: workspace.dist },
      stdio: 'pipe',
    });
    api = await ApiServer.start(version);
  });

  afterAll(async () => {
    workspace.remove();
    await api?.stop();
  });

  test.each(examples)('the real programs accept the example %s', async (name) => {
    const cluster = await workspace.render(name);
    expect(cluster.version).toBe(version);
    expectValidKubeadmFiles(cluster);
    expectLoadableProxyConfig(cluster);
    expectAcceptedManifests(api, cluster);
    // Constructs that only join someone else's cluster have no init to run.
    if (founderOf(cluster)) {
      await expectWorkingDryRuns(cluster);
    }
  });
});
