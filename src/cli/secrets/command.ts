import { CommandDefinition } from '../command';

export const defineSecrets: CommandDefinition = () => undefined;
