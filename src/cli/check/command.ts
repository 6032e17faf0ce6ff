import { CommandDefinition } from '../command';

export const defineCheck: CommandDefinition = () => undefined;
