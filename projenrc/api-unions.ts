// jsii records a union of strings as plain `string`, so jsii-diff would not see one lose a member.
import * as path from 'node:path';
import ts from 'typescript';

export const UNIONS_BASELINE = path.join(__dirname, '../test/.api-baseline/unions.json');

export function isPublic({ valueDeclaration }: ts.Symbol): boolean {
  return (
    !valueDeclaration || !(ts.getCombinedModifierFlags(valueDeclaration) & ts.ModifierFlags.Private)
  );
}

/** The compiler's view of an entry point. */
export function apiProgram(entry: string = path.join(__dirname, '../src/index.ts')): {
  checker: ts.TypeChecker;
  module: ts.Symbol;
  exports: ts.Symbol[];
} {
  const program = ts.createProgram([entry], {
    module: ts.ModuleKind.Node16,
    strict: true,
    types: [],
  });
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(entry)!)!;
  const exports = checker
    .getExportsOfModule(module)
    .map((each) => (each.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each));
  return { checker, module, exports };
}

/** The members of each such union in the API, by type and property or parameter. */
export function stringUnions(entry?: string): Record<string, string[]> {
  const { checker, module: root } = apiProgram(entry);
  const unions: Record<string, string[]> = {};

  const literalsOf = (type: ts.Type): string[] => {
    if (type.isUnion()) {
      return type.types.flatMap(literalsOf);
    }
    const item = type.getNumberIndexType() ?? type.getStringIndexType();
    const isCollection = item && type.flags & ts.TypeFlags.Object;
    return type.isStringLiteral() ? [type.value] : isCollection ? literalsOf(item) : [];
  };
  const record = (name: string, symbol: ts.Symbol): void => {
    const type = checker.getTypeOfSymbol(symbol);
    const literals = literalsOf(type);
    if (literals.length > 0) {
      unions[name] = literals.sort();
    }
    for (const parameter of type.getCallSignatures().flatMap((call) => call.parameters)) {
      record(`${name}(${parameter.name})`, parameter);
    }
  };
  const visit = (prefix: string, module: ts.Symbol): void => {
    for (const exported of checker.getExportsOfModule(module)) {
      const symbol =
        exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const name = prefix + exported.name;
      if (symbol.flags & ts.SymbolFlags.Module) {
        visit(`${name}.`, symbol);
      } else {
        const members = checker.getDeclaredTypeOfSymbol(symbol).getProperties().filter(isPublic);
        members.forEach((member) => record(`${name}.${member.name}`, member));
      }
    }
  };
  visit('', root);
  return unions;
}
