/** The Corefile of a company's name server, which knows one host in each of two zones. */
export function companyCorefile(address: string, port: number): string {
  return `.:${port} {
  bind ${address}
  hosts {
    192.0.2.1 db.corp.example.com
    192.0.2.2 www.example.org
  }
}
`;
}
