import { CommandDefinition } from '../command';

export const defineRender: CommandDefinition = () => undefined;
