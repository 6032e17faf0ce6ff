import { CommandDefinition } from '../command';

export const defineImport: CommandDefinition = () => undefined;
