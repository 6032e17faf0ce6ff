# The second configuration: a server for each named host, and a template for each pool.
# Each terraform_data stands in for a resource of your provider.

locals {
  hosts = jsondecode(file("${path.module}/../dist/prod/cluster.json")).hosts

  # A missing file is an error. Were the servers to depend on its existing, it would destroy them.
  user_data = { for name, host in local.hosts :
    name => sensitive(file("${path.module}/../rendered/prod/cloud-init/${name}.yaml"))
  }
}

resource "terraform_data" "server" {
  for_each = { for name, host in local.hosts : name => host if host.role != "pool" }

  input = { name = each.key, address = each.value.addresses[0] }

  # This is your provider's user_data, a change of which replaces or restarts the server.
  triggers_replace = local.user_data[each.key]

  lifecycle {
    # With a real server: ignore_changes = [user_data]
    ignore_changes = [triggers_replace]
  }
}

# A launch template changes in place, so that a pool's next machine gets today's user data.
resource "terraform_data" "template" {
  for_each = { for name, host in local.hosts : name => host if host.role == "pool" }

  input = local.user_data[each.key]
}
