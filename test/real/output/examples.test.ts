import * as fs from 'node:fs';
import * as path from 'node:path';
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

const DIST = path.join(__dirname, '../../../dist');
const examples = fs.readdirSync(DIST).filter((at) => fs.existsSync(`${DIST}/${at}/${RECORD_FILE}`));
let workspace: Workspace;
let api: ApiServer;

beforeAll(async () => {
  workspace = new Workspace();
  fs.cpSync(DIST, workspace.dist, { recursive: true });
  api = await ApiServer.start();
});

afterAll(async () => {
  workspace.remove();
  await api?.stop();
});

test.each(examples)('the real programs accept dist/%s', async (name) => {
  const cluster = await workspace.render(name);
  expectValidKubeadmFiles(cluster);
  expectLoadableProxyConfig(cluster);
  expectAcceptedManifests(api, cluster);
  // Constructs that only join someone else's cluster have no init to run.
  if (founderOf(cluster)) {
    await expectWorkingDryRuns(cluster);
  }
});
