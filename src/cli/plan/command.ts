import { CommandDefinition } from '../command';

export const definePlan: CommandDefinition = () => undefined;
