// Prints the generated parser's symbol for each terminal of terminals.def, given the folder it was generated in.
const fs = require('fs');

const folder = process.argv[2];
const parser = fs.readFileSync(`${folder}/parser.c`, 'utf8');
const {rules} = JSON.parse(fs.readFileSync(`${folder}/grammar.json`, 'utf8'));
const count = fs.readFileSync(`${__dirname}/terminals.def`, 'utf8').match(/^TERMINAL\(/gm).length;

// A symbol is named by its spelling, or by the rule that consists of it alone.
const symbols = new Map();
for (const [, id, name] of parser.matchAll(/^ {2}\[(\w*sym_\w+)\] = "(.*)",$/gm)) {
  const number = parser.match(new RegExp(`^  ${id} = (\\d+),$`, 'm'))?.[1];
  if (number && Number(number) < Number(parser.match(/#define TOKEN_COUNT (\d+)/)[1])) {
    symbols.set(id.startsWith('anon_') ? name.replace(/^\\/, '') : rules[name].value, number);
  }
}
const spelling = index => String.fromCharCode('!'.charCodeAt(0) + index);
console.log(Array.from({length: count}, (_, index) => symbols.get(spelling(index)) ?? 255).join(', '));
