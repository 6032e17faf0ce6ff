# The first of two configurations: all that the cluster's description must know, and no server.
# Each terraform_data stands in for a resource of your provider.

resource "terraform_data" "network" {
  input = "10.0.0.0/24"
}

resource "terraform_data" "load_balancer" {
  input = cidrhost(terraform_data.network.output, 10)
}

output "endpoint" {
  value = "${terraform_data.load_balancer.output}:6443"
}

output "subnet" {
  value = terraform_data.network.output
}

output "control_planes" {
  value = [for n in [1, 2, 3] : {
    name    = "cp-${n}"
    address = cidrhost(terraform_data.network.output, 10 + n)
  }]
}
