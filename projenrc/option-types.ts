// Turns the types of the public API's parameters into data, by which they are checked at run time.
import { writeFileSync } from 'node:fs';
import * as path from 'node:path';
import ts from 'typescript';
import type { NamedType, OptionType } from '../src/synth/options/option-type';
import { apiProgram, isPublic } from './api-unions';

export const OPTION_TYPES_FILE = path.join(__dirname, '../src/synth/options/generated.ts');

const PRIMITIVES = { string: ts.TypeFlags.String, number: ts.TypeFlags.Number };

/** The named types that the exported classes take, and all that those hold. */
export function optionTypes(): Record<string, NamedType> {
  const { checker, exports } = apiProgram();
  const classes = exports.filter(({ flags }) => flags & ts.SymbolFlags.Class);
  const named: Record<string, NamedType> = {};

  const describe = (type: ts.Type): OptionType => {
    const given = checker.getNonNullableType(type);
    const primitive = Object.entries(PRIMITIVES).find(([, flag]) => given.flags & flag)?.[0];
    const [item, entry] = [given.getNumberIndexType(), given.getStringIndexType()];
    if (given.flags & ts.TypeFlags.Any) {
      return 'any';
    } else if (primitive || given.flags & ts.TypeFlags.Boolean) {
      return primitive ?? 'boolean';
    } else if (given.isUnion()) {
      const words = given.types.flatMap((each) => (each.isStringLiteral() ? each.value : []));
      return words.length > 0 ? { oneOf: words.sort() } : { anyOf: given.types.map(describe) };
    } else if (given.isStringLiteral()) {
      return { oneOf: [given.value] };
    } else if (item || entry) {
      return entry ? { map: describe(entry) } : { list: describe(item!) };
    }
    return name(given);
  };

  const name = (type: ts.Type): string => {
    const { symbol } = type;
    const source = symbol.declarations![0].getSourceFile().fileName;
    const upstream = /\/imports\/(\w+)\.ts$/.exec(source)?.[1];
    const key = upstream ? `${upstream}.${symbol.name}` : symbol.name;
    if (!(key in named) && symbol.flags & ts.SymbolFlags.Class) {
      const heirs = classes.filter((each) =>
        checker
          .getDeclaredTypeOfSymbol(each)
          .getBaseTypes()
          ?.some((base) => base.symbol === symbol),
      );
      named[key] = {
        members: type.getProperties().flatMap((each) => (isPublic(each) ? each.name : [])),
        examples: source.includes('/node_modules/') ? [] : heirs.map((each) => each.name).sort(),
      };
    } else if (!(key in named)) {
      const fields: Record<string, OptionType> = {};
      named[key] = { fields, isUpstream: upstream ? true : undefined };
      for (const field of type.getProperties()) {
        // The first release took numbers for these, and a released type cannot be widened.
        const takesNumber = field.getJsDocTags().some((tag) => tag.name === 'orNumber');
        fields[field.name] = takesNumber
          ? { anyOf: ['string', 'number'] }
          : describe(checker.getTypeOfSymbol(field));
      }
    }
    return key;
  };

  for (const symbol of classes) {
    const statics = checker.getTypeOfSymbol(symbol);
    const methods = [statics, checker.getDeclaredTypeOfSymbol(symbol)]
      .flatMap((type) => type.getProperties())
      .filter((each) => isPublic(each) && isOurs(each) && !each.name.startsWith('_'))
      .flatMap((each) => checker.getTypeOfSymbol(each).getCallSignatures());
    const constructors = statics
      .getConstructSignatures()
      .filter(({ declaration }) => !declaration || isPublicDeclaration(declaration));
    [...constructors, ...methods]
      .flatMap(({ parameters }) => parameters)
      .forEach((parameter) => describe(checker.getTypeOfSymbol(parameter)));
  }
  return Object.fromEntries(Object.entries(named).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function isOurs({ valueDeclaration }: ts.Symbol): boolean {
  return valueDeclaration?.getSourceFile().fileName.includes('/node_modules/') === false;
}

function isPublicDeclaration(declaration: ts.Declaration): boolean {
  return !(
    ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier
  );
}

export function optionTypesSource(): string {
  const entries = Object.entries(optionTypes()).map(
    ([name, type]) => `  '${name}': ${JSON.stringify(type)},\n`,
  );
  return `// Generated from the API's types by \`npm run options\`. Do not edit.
import type { NamedType } from './option-type';

// prettier-ignore
export const NAMED_TYPES: Record<string, NamedType> = {
${entries.join('')}};
`;
}

if (require.main === module) {
  writeFileSync(OPTION_TYPES_FILE, optionTypesSource());
}
