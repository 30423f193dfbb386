// A build configuration for .teamcity/settings.kts, on agents that have framegate on their PATH.
// Add buildType(Frames) to the project. The VCS root's branch specification should be
// +:refs/heads/(*), so that the main branch goes by its name and not by <default>.
import jetbrains.buildServer.configs.kotlin.*
import jetbrains.buildServer.configs.kotlin.buildFeatures.pullRequests
import jetbrains.buildServer.configs.kotlin.buildSteps.script
import jetbrains.buildServer.configs.kotlin.triggers.vcs

object Frames : BuildType({
    name = "Frames"
    artifactRules = "framegate-results => framegate-results"

    vcs {
        root(DslContext.settingsRoot)
        checkoutMode = CheckoutMode.ON_AGENT
    }

    params {
        // A step cannot fetch with the VCS root's credentials, so the target branch has to be there.
        param("teamcity.git.fetchAllHeads", "true")
    }

    // framegate's service messages raise build problems and fill the statistics charts.
    steps {
        script {
            scriptContent = "framegate ci"
        }
    }

    triggers {
        vcs {}
    }

    features {
        pullRequests {
            provider = github {
                authType = vcsRoot()
            }
        }
    }
})
